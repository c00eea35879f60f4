#include "annotate/model/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "annotate/model/declarations.h"
#include "annotate/syntax/outline.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

template <typename Predicate>
bool any_mark(const Function& function, Predicate predicate) {
  return std::any_of(function.variants.begin(), function.variants.end(), [&](const Variant& variant) {
    return std::any_of(variant.marks.begin(), variant.marks.end(), predicate);
  });
}

bool looks_like_cpp(const std::vector<Token>& tokens) {
  return std::any_of(tokens.begin(), tokens.end(), [&](const Token& token) {
    if (token.is(Tok::scope) || token.is("template")) return true;
    return (token.is("class") || token.is("namespace")) && &token != &tokens.back() && (&token + 1)->is(Tok::name);
  });
}

void refuse(SourceFile& file, std::string name, std::string message, Offset offset) {
  file.functions.clear();
  file.refusal = {Severity::error,   std::move(name), std::move(message), {}, "fix the file, or exclude it",
                  file.place(offset)};
}

bool same_tokens(const Tokens& known, const Tokens& view, Range range) {
  if (known.size() != range.size()) return false;
  for (Index at = 0; at < known.size(); ++at) {
    if (known[at].begin() != view[range.first + at].begin()) return false;
  }
  return true;
}

Index final_call(const Variant& variant) {
  const Tokens& tokens = variant.tokens;
  const Range body = variant.body_tokens();
  if (!tokens[body.last - 1].is(Tok::semicolon) || !tokens[body.last - 2].is(Tok::close_paren)) return no_index;
  const Index name = tokens.partner(body.last - 2) - 1;
  const Token& before = tokens[tokens[name - 1].is(Tok::scope) && tokens[name - 2].is("std") ? name - 3 : name - 1];
  if (!before.is(Tok::semicolon) && !before.is(Tok::open_brace) && !before.is(Tok::close_brace)) return no_index;
  return name;
}

// Merges the definitions of all views: those that share an opening brace are one function.
class FunctionCollector {
 public:
  explicit FunctionCollector(SourceFile& file) : file_(file) {}

  // Later views add few variants, which are not worth keeping a whole view for.
  void add(const Tokens& view, const Definition& definition, bool is_first_view) {
    const auto [entry, is_new] = functions_.try_emplace(view[definition.open_brace].begin());
    Function& function = entry->second;
    const Offset close_brace = view[view.partner(definition.open_brace)].begin();
    if (is_new) describe(function, view, definition);
    if (close_brace != function.close_brace ||
        file_.views->arm_at(close_brace) != file_.views->arm_at(function.open_brace)) {
      function.problem = {"its braces pair differently in different #if arms", function.open_brace};
    }
    const auto [sharing, is_only] = by_close_brace_.try_emplace(close_brace, &function);
    if (sharing->second != &function) {
      function.problem = sharing->second->problem = {"two #if arms open it, and share its end", close_brace};
    }
    for (const Variant& known : function.variants) {
      if (same_tokens(known.tokens, view, definition.tokens)) return;
    }
    const Index base = definition.tokens.first;
    Variant& variant = function.variants.emplace_back();
    variant.tokens = is_first_view ? view.slice(definition.tokens) : view.copy(definition.tokens);
    variant.head = definition.head;
    variant.head.name = {definition.head.name.first - base, definition.head.name.last - base};
    variant.head.parameters -= base;
    variant.open_brace = definition.open_brace - base;
    variant.has_threads = has_thread_pragma(function);
    variant.owner = definition.owner;
    variant.old_style = definition.old_style;
    variant.final_call = final_call(variant);
    function.specifiers.add_head(variant.tokens, {0, variant.open_brace}, variant.head);
  }

  void finish() {
    file_.functions.reserve(functions_.size());
    for (auto& entry : functions_) {
      Function& function = file_.functions.emplace_back(std::move(entry.second));
      for (Variant& variant : function.variants) variant.function = &function;
      const auto trigraph = file_.text.between(function.open_brace, function.close_brace).find("?\?/");
      if (trigraph != std::string_view::npos && file_.text.ends_line(function.open_brace + trigraph + 3)) {
        function.problem = {"a trigraph may continue this line", static_cast<Offset>(function.open_brace + trigraph)};
      }
    }
  }

 private:
  bool has_thread_pragma(const Function& function) const {
    const std::vector<Directive>& all = file_.lexed.directives;
    auto at =
        std::partition_point(all.begin(), all.end(), [&](auto& each) { return each.begin < function.open_brace; });
    for (; at != all.end() && at->begin < function.close_brace; ++at) {
      if (at->name == "pragma" && !at->operands.empty() && is_one_of(at->operands[0].text(), {"omp", "acc"}))
        return true;
    }
    return false;
  }

  void describe(Function& function, const Tokens& view, const Definition& definition) const {
    function.file = &file_;
    function.name = view.spell(definition.head.name);
    function.owner = definition.owner;
    function.in_class = definition.in_class;
    function.begin = view[definition.tokens.first].begin();
    function.name_offset = view[definition.head.name.first].begin();
    function.open_brace = view[definition.open_brace].begin();
    function.close_brace = view[view.partner(definition.open_brace)].begin();
  }

  SourceFile& file_;
  std::map<Offset, Function> functions_;
  std::map<Offset, Function*> by_close_brace_;
};

std::optional<Offset> unpaired_brace(const Tokens& view) {
  for (Index at = view.first_unpaired(); at < view.size(); ++at) {
    const bool is_brace = view[at].is(Tok::open_brace) || view[at].is(Tok::close_brace);
    if (is_brace && view.partner(at) == at) return view[at].begin();
  }
  return std::nullopt;
}

void find_marks(SourceFile& file, const std::vector<Token>& tokens) {
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (tokens[at + 1].is(Tok::open_paren) && mark_named(tokens[at].text()) && !file.views->is_dead(tokens[at].begin()))
      file.mark_offsets.push_back(tokens[at].begin());
  }
}

void read_views(SourceFile& file, const std::vector<Token>& tokens) {
  Views& views = *file.views;
  FunctionCollector functions(file);
  DeclarationCollector declarations(file);
  std::optional<Offset> unbalanced;
  bool any_balanced = false;
  for (bool is_first_view = true; const std::optional<Tokens> view = views.next(tokens); is_first_view = false) {
    if (view->first_too_deep() != no_index) {
      return refuse(file, "too-deep", fmt::format("brackets nest more than {} deep", max_nesting),
                    (*view)[view->first_too_deep()].begin());
    }
    const auto brace = unpaired_brace(*view);
    any_balanced |= !brace;
    if (!unbalanced) unbalanced = brace;
    const Outline outline = outline_of(*view, file.is_cpp);
    for (const Definition& definition : outline.definitions) functions.add(*view, definition, is_first_view);
    for (const Declaration& declaration : outline.declarations) declarations.add(*view, declaration);
    if (!brace) file.enclosed.insert(file.enclosed.end(), outline.enclosed.begin(), outline.enclosed.end());
  }
  if (unbalanced && !any_balanced) return refuse(file, "unbalanced-braces", "this brace has no partner", *unbalanced);
  if (!views.covered_all()) {
    return refuse(file, "too-many-arms", fmt::format("its #if arms need more than {} views", max_views), 0);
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
std::string Function::qualified_name() const { return owner.empty() ? name : fmt::format("{}::{}", owner, name); }

bool SourceFile::mentions_dftracer() const { return contains(text.bytes(), "DFTRACER_"); }

bool SourceFile::is_enclosed(Offset offset) const {
  return std::any_of(enclosed.begin(), enclosed.end(),
                     [offset](auto range) { return range.first < offset && offset < range.second; });
}

bool is_header_name(const std::filesystem::path& path) {
  return is_one_of(path.extension().native(),
                   {".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".cuh", ".inl", ".ipp", ".tpp", ".tcc"});
}

bool is_source_name(const std::filesystem::path& path) {
  return is_one_of(path.extension().native(), {".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu", ".hip"}) ||
         is_header_name(path);
}

std::unique_ptr<SourceFile> parse_source(std::string path, std::filesystem::path location, std::string content) {
  auto file = std::make_unique<SourceFile>();
  file->path = std::move(path);
  file->location = std::move(location);
  file->is_header = is_header_name(file->location);
  file->text = Text(std::move(content));
  const std::string_view bytes = file->text.bytes();
  if (bytes.size() > max_file_size) {
    refuse(*file, "file-too-large", "the file is larger than 32 MiB", file->text.start());
  } else if (bytes.find('\0') != std::string_view::npos) {
    refuse(*file, "binary-file", "the file holds NUL bytes: it is binary, or UTF-16", file->text.start());
  } else {
    auto [lexed, tokens] = lex(bytes);
    file->lexed = std::move(lexed);
    file->first_token = tokens.empty() ? file->text.size() : tokens.front().begin();
    const auto extension = file->location.extension();
    file->is_cpp = extension == ".h" ? looks_like_cpp(tokens) : extension != ".c";
    file->views.emplace(file->lexed);
    read_directives(*file);
    if (const auto directive = file->views->unpaired_directive()) {
      refuse(*file, "unbalanced-directives", "this directive has no partner, or nests too deep", *directive);
    } else {
      find_marks(*file, tokens);
      read_views(*file, tokens);
    }
  }
  return file;
}

}  // namespace dft::annotate
