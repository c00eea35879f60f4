#include "annotate/syntax/parsed_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "annotate/syntax/declarations.h"
#include "annotate/syntax/outline.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

bool same_tokens(const Tokens& known, const Tokens& configuration, Range range) {
  if (known.size() != range.size()) return false;
  for (TokenIndex at = 0; at < known.size(); ++at) {
    if (known[at].begin() != configuration[range.first + at].begin()) return false;
  }
  return true;
}

// The callee of a body that ends in `; name(...); }`.
TokenIndex final_call(const VariantTokens& variant) {
  const Tokens& tokens = variant.tokens;
  const Range body = variant.body_tokens();
  if (!tokens[body.last - 1].is(Tok::semicolon) || !tokens[body.last - 2].is(Tok::close_paren))
    return no_index;
  const TokenIndex name = tokens.partner(body.last - 2) - 1;
  const Token& before =
      tokens[tokens[name - 1].is(Tok::scope) && tokens[name - 2].is("std") ? name - 3 : name - 1];
  if (!before.is(Tok::semicolon) && !before.is(Tok::open_brace) && !before.is(Tok::close_brace))
    return no_index;
  return name;
}

// Merges the definitions of all configurations: those that share an opening brace are one function.
class FunctionCollector {
 public:
  explicit FunctionCollector(ParsedFile& file) : file_(file) {}

  // Later configurations add few variants, which are not worth keeping a whole configuration for.
  void add(const Tokens& configuration, const Definition& definition, bool is_first_configuration);
  // Moves the functions into the file.
  void finish();

 private:
  bool has_thread_pragma(const ParsedFunction& function) const;
  void describe(ParsedFunction& function, const Tokens& configuration,
                const Definition& definition) const;

  ParsedFile& file_;
  std::map<Offset, ParsedFunction> functions_;
  std::map<Offset, ParsedFunction*> by_close_brace_;
};

void FunctionCollector::add(const Tokens& configuration, const Definition& definition,
                            bool is_first_configuration) {
  const auto [entry, is_new] = functions_.try_emplace(configuration[definition.open_brace].begin());
  ParsedFunction& function = entry->second;
  const Offset close_brace = configuration[configuration.partner(definition.open_brace)].begin();
  if (is_new) describe(function, configuration, definition);
  if (close_brace != function.close_brace ||
      file_.conditionals->arm_at(close_brace) != file_.conditionals->arm_at(function.open_brace)) {
    function.problem = {"its braces pair differently in different #if arms", function.open_brace};
  }
  const auto [sharing, is_only] = by_close_brace_.try_emplace(close_brace, &function);
  if (sharing->second != &function) {
    function.problem =
        sharing->second->problem = {"two #if arms open it, and share its end", close_brace};
  }
  for (const VariantTokens& known : function.variants) {
    if (same_tokens(known.tokens, configuration, definition.tokens)) return;
  }
  const TokenIndex base = definition.tokens.first;
  VariantTokens& variant = function.variants.emplace_back();
  variant.tokens = is_first_configuration ? configuration.slice(definition.tokens)
                                          : configuration.copy(definition.tokens);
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

void FunctionCollector::finish() {
  file_.functions.reserve(functions_.size());
  for (auto& entry : functions_) {
    ParsedFunction& function = file_.functions.emplace_back(std::move(entry.second));

    const auto trigraph =
        file_.text.between(function.open_brace, function.close_brace).find("?\?/");
    if (trigraph != std::string_view::npos &&
        file_.text.ends_line(function.open_brace + trigraph + 3)) {
      function.problem = {"a trigraph may continue this line",
                          static_cast<Offset>(function.open_brace + trigraph)};
    }
  }
}

bool FunctionCollector::has_thread_pragma(const ParsedFunction& function) const {
  const std::vector<Directive>& all = file_.lexed.directives;
  auto at = std::partition_point(all.begin(), all.end(),
                                 [&](auto& each) { return each.begin < function.open_brace; });
  for (; at != all.end() && at->begin < function.close_brace; ++at) {
    if (at->name == "pragma" && !at->operands.empty() &&
        is_one_of(at->operands[0].text(), {"omp", "acc"}))
      return true;
  }
  return false;
}

void FunctionCollector::describe(ParsedFunction& function, const Tokens& configuration,
                                 const Definition& definition) const {
  function.name = configuration.spell(definition.head.name);
  function.owner = definition.owner;
  function.in_class = definition.in_class;
  function.name_offset = configuration[definition.head.name.first].begin();
  function.open_brace = configuration[definition.open_brace].begin();
  function.close_brace = configuration[configuration.partner(definition.open_brace)].begin();
}

bool looks_like_cpp(const std::vector<Token>& tokens) {
  return std::any_of(tokens.begin(), tokens.end(), [&](const Token& token) {
    if (token.is(Tok::scope) || token.is("template")) return true;
    return (token.is("class") || token.is("namespace")) && &token != &tokens.back() &&
           (&token + 1)->is(Tok::name);
  });
}

void refuse(ParsedFile& file, DiagnosticId id, std::string message, Offset offset,
            std::string help = {}) {
  file.functions.clear();
  file.refusal = Diagnostic(id, std::move(message), {}, std::move(help), file.place(offset));
}

std::optional<Offset> unpaired_brace(const Tokens& configuration) {
  for (TokenIndex at = configuration.first_unpaired(); at < configuration.size(); ++at) {
    const bool is_brace =
        configuration[at].is(Tok::open_brace) || configuration[at].is(Tok::close_brace);
    if (is_brace && configuration.partner(at) == at) return configuration[at].begin();
  }
  return std::nullopt;
}

void find_annotations(ParsedFile& file, const std::vector<Token>& tokens) {
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (!tokens[at + 1].is(Tok::open_paren) || !tokens[at].is(Tok::name)) continue;
    const std::string_view name = tokens[at].text();
    if (annotation_macro_named(name) && !file.conditionals->is_dead(tokens[at].begin()))
      file.annotation_offsets.push_back(tokens[at].begin());
  }
}

void read_configurations(ParsedFile& file, const std::vector<Token>& tokens) {
  Conditionals& conditionals = *file.conditionals;
  FunctionCollector functions(file);
  DeclarationCollector declarations(file);
  std::optional<Offset> unbalanced;
  bool any_balanced = false;
  for (bool is_first_configuration = true;
       const std::optional<Tokens> configuration = conditionals.next(tokens);
       is_first_configuration = false) {
    if (configuration->first_too_deep() != no_index) {
      return refuse(file, DiagnosticId::too_deep,
                    fmt::format("brackets nest more than {} deep", max_nesting),
                    (*configuration)[configuration->first_too_deep()].begin());
    }
    const auto brace = unpaired_brace(*configuration);
    any_balanced |= !brace;
    if (!unbalanced) unbalanced = brace;
    const Outline outline = outline_of(*configuration, file.is_cpp);
    for (const Definition& definition : outline.definitions)
      functions.add(*configuration, definition, is_first_configuration);
    for (const Declaration& declaration : outline.declarations)
      declarations.add(*configuration, declaration);
    if (!brace) append(file.enclosed, outline.enclosed);
  }
  if (unbalanced && !any_balanced)
    return refuse(file, DiagnosticId::unbalanced_braces, "this brace has no partner", *unbalanced);
  if (!conditionals.covered_all()) {
    return refuse(file, DiagnosticId::too_many_arms,
                  fmt::format("its #if arms need more than {} views", max_configurations), 0);
  }
  functions.finish();
}

}  // namespace

std::string FunctionIdentity::qualified_name() const {
  return owner.empty() ? name : fmt::format("{}::{}", owner, name);
}

bool ParsedFile::mentions_dftracer() const { return contains(text.bytes(), "DFTRACER_"); }

bool ParsedFile::is_enclosed(Offset offset) const {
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

std::shared_ptr<const ParsedFile> parse_source(std::string path, std::filesystem::path location,
                                               std::string content) {
  auto file = std::make_shared<ParsedFile>();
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
    file->conditionals.emplace(file->lexed);
    read_directives(*file);
    if (const auto directive = file->conditionals->unpaired_directive()) {
      refuse(*file, DiagnosticId::unbalanced_directives,
             "this directive has no partner, or nests too deep", *directive);
    } else {
      find_annotations(*file, tokens);
      read_configurations(*file, tokens);
    }
  }
  return file;
}

std::shared_ptr<const ParsedFile> unread_source(std::string path, std::filesystem::path location,
                                                Diagnostic reason) {
  auto file = std::make_shared<ParsedFile>();
  file->path = std::move(path);
  file->location = std::move(location);
  file->is_header = is_header_name(file->location);
  file->is_cpp = !is_one_of(file->location.extension().native(), {".c", ".h"});
  file->conditionals.emplace(file->lexed);
  file->refusal = std::move(reason);
  return file;
}

}  // namespace dft::annotate
