#include "annotate/model/source.h"

#include <fmt/format.h>

#include <algorithm>

#include "annotate/model/declarations.h"
#include "annotate/model/definitions.h"
#include "annotate/syntax/outline.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

template <typename Predicate>
bool any_mark(const Function& function, Predicate predicate) {
  return std::any_of(function.variants.begin(), function.variants.end(),
                     [&](const Variant& variant) {
                       return std::any_of(variant.marks.begin(), variant.marks.end(), predicate);
                     });
}

bool looks_like_cpp(const std::vector<Token>& tokens) {
  return std::any_of(tokens.begin(), tokens.end(), [&](const Token& token) {
    if (token.is(Tok::scope) || token.is("template")) return true;
    return (token.is("class") || token.is("namespace")) && &token != &tokens.back() &&
           (&token + 1)->is(Tok::name);
  });
}

void refuse(SourceFile& file, DiagnosticId id, std::string message, Offset offset,
            std::string help = {}) {
  file.functions.clear();
  file.refusal = Diagnostic(id, std::move(message), {}, std::move(help), file.place(offset));
}

std::optional<Offset> unpaired_brace(const Tokens& view) {
  for (Index at = view.first_unpaired(); at < view.size(); ++at) {
    const bool is_brace = view[at].is(Tok::open_brace) || view[at].is(Tok::close_brace);
    if (is_brace && view.partner(at) == at) return view[at].begin();
  }
  return std::nullopt;
}

void find_marks(SourceFile& file, const std::vector<Token>& tokens) {
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (!tokens[at + 1].is(Tok::open_paren) || !tokens[at].is(Tok::name)) continue;
    const std::string_view name = tokens[at].text();
    if (mark_named(name) && !file.views->is_dead(tokens[at].begin()))
      file.mark_offsets.push_back(tokens[at].begin());
  }
}

void read_views(SourceFile& file, const std::vector<Token>& tokens) {
  Views& views = *file.views;
  FunctionCollector functions(file);
  DeclarationCollector declarations(file);
  std::optional<Offset> unbalanced;
  bool any_balanced = false;
  for (bool is_first_view = true; const std::optional<Tokens> view = views.next(tokens);
       is_first_view = false) {
    if (view->first_too_deep() != no_index) {
      return refuse(file, DiagnosticId::too_deep,
                    fmt::format("brackets nest more than {} deep", max_nesting),
                    (*view)[view->first_too_deep()].begin());
    }
    const auto brace = unpaired_brace(*view);
    any_balanced |= !brace;
    if (!unbalanced) unbalanced = brace;
    const Outline outline = outline_of(*view, file.is_cpp);
    for (const Definition& definition : outline.definitions)
      functions.add(*view, definition, is_first_view);
    for (const Declaration& declaration : outline.declarations)
      declarations.add(*view, declaration);
    if (!brace) append(file.enclosed, outline.enclosed);
  }
  if (unbalanced && !any_balanced)
    return refuse(file, DiagnosticId::unbalanced_braces, "this brace has no partner", *unbalanced);
  if (!views.covered_all()) {
    return refuse(file, DiagnosticId::too_many_arms,
                  fmt::format("its #if arms need more than {} views", max_views), 0);
  }
  functions.finish();
}

}  // namespace

bool Function::is_file_local() const { return has(is_static) && !in_class && !file->is_shared(); }
bool Function::is_helper() const { return starts_with(name, helper_prefix); }
bool Function::has_marks() const {
  return any_mark(*this, [](const Mark&) { return true; });
}
bool Function::has_mark(MarkKind kind) const {
  return any_mark(*this, [kind](const Mark& mark) { return mark.kind == kind; });
}
bool Function::is_annotated() const {
  return any_mark(*this, [](const Mark& mark) { return mark.opens() && mark.region.empty(); });
}
std::string Function::qualified_name() const {
  return owner.empty() ? name : fmt::format("{}::{}", owner, name);
}

const Include* SourceFile::dftracer_include() const {
  const auto include =
      std::find_if(includes.begin(), includes.end(), [](auto& each) { return each.is_dftracer(); });
  return include == includes.end() ? nullptr : &*include;
}

bool SourceFile::mentions_dftracer() const { return contains(text.bytes(), "DFTRACER_"); }

bool SourceFile::is_enclosed(Offset offset) const {
  return std::any_of(enclosed.begin(), enclosed.end(), [offset](auto range) {
    return range.first < offset && offset < range.second;
  });
}

bool is_header_name(const std::filesystem::path& path) {
  return is_one_of(path.extension().native(), {".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".cuh",
                                               ".inl", ".ipp", ".tpp", ".tcc"});
}

bool is_source_name(const std::filesystem::path& path) {
  return is_one_of(path.extension().native(),
                   {".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu", ".hip"}) ||
         is_header_name(path);
}

bool is_compiled_name(const std::filesystem::path& path) {
  return is_source_name(path) ||
         is_one_of(path.extension().native(),
                   {".cp", ".CPP", ".cppm", ".ccm", ".cxxm", ".c++m", ".ixx", ".mpp"});
}

std::unique_ptr<SourceFile> parse_source(std::string path, std::filesystem::path location,
                                         std::string content) {
  auto file = std::make_unique<SourceFile>();
  file->path = std::move(path);
  file->location = std::move(location);
  file->is_header = is_header_name(file->location);
  file->text = Text(std::move(content));
  const std::string_view bytes = file->text.bytes();
  if (bytes.size() > max_file_size) {
    refuse(*file, DiagnosticId::file_too_large, "the file is larger than 32 MiB",
           file->text.start(), "fix the file, or exclude it");
  } else if (bytes.find('\0') != std::string_view::npos) {
    refuse(*file, DiagnosticId::binary_file, "the file holds NUL bytes: it is binary, or UTF-16",
           file->text.start());
  } else {
    auto [lexed, tokens] = lex(bytes);
    file->lexed = std::move(lexed);
    file->first_token = tokens.empty() ? file->text.size() : tokens.front().begin();
    const auto extension = file->location.extension();
    file->is_cpp = extension == ".h" ? looks_like_cpp(tokens) : extension != ".c";
    file->views.emplace(file->lexed);
    read_directives(*file);
    if (const auto directive = file->views->unpaired_directive()) {
      refuse(*file, DiagnosticId::unbalanced_directives,
             "this directive has no partner, or nests too deep", *directive);
    } else {
      find_marks(*file, tokens);
      read_views(*file, tokens);
    }
  }
  return file;
}

}  // namespace dft::annotate
