#include "annotate/syntax/parsed_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "annotate/syntax/declarations.h"
#include "annotate/syntax/definitions.h"
#include "annotate/syntax/outline.h"

namespace dft::annotate {
namespace {

// Matches `::`, `template`, `class Name` and `namespace name` anywhere.
bool looks_like_cpp(const std::vector<Token>& tokens) {
  bool follows_keyword = false;
  for (const Token& token : tokens) {
    if (token.is(Tok::scope) || token.is("template")) return true;
    if (follows_keyword && token.is(Tok::name)) return true;
    follows_keyword = token.is("class") || token.is("namespace");
  }
  return false;
}

void refuse(ParsedFile& file, DiagnosticId id, std::string message, Offset offset,
            std::string help = {}) {
  file.refusal = Diagnostic(id, std::move(message), {}, std::move(help), file.place(offset));
}

std::optional<Offset> unpaired_brace(const Tokens& tokens) {
  for (TokenIndex at = tokens.first_unpaired(); at < tokens.size(); ++at) {
    if (tokens[at].is_brace() && tokens.partner(at) == at) return tokens[at].begin();
  }
  return std::nullopt;
}

// Finds each `DFTRACER_NAME(` that is an annotation, in all live arms.
void find_annotations(ParsedFile& file, const std::vector<Token>& tokens) {
  const Token start_of_file;
  const Token* previous = &start_of_file;
  for (const Token& token : tokens) {
    const bool is_call = token.is(Tok::open_paren) && previous->is(Tok::name);
    if (is_call && annotation_macro_named(previous->text()) &&
        !file.conditionals->is_dead(previous->begin())) {
      file.annotation_offsets.push_back(previous->begin());
    }
    previous = &token;
  }
}

// Outlines each configuration, and merges what they hold. Braces need to balance in only one of
// them, since another may combine arms that no real build does.
void read_configurations(ParsedFile& file, const std::vector<Token>& all_tokens) {
  Configurations configurations(*file.conditionals, all_tokens);
  DefinitionCollector definitions(file);
  DeclarationCollector declarations(file);
  std::optional<Offset> first_unpaired_brace;
  bool any_balanced = false;
  while (configurations.has_next()) {
    const Tokens tokens = configurations.next();
    if (tokens.first_too_deep() != no_index) {
      refuse(file, DiagnosticId::too_deep,
             fmt::format("brackets nest more than {} deep", max_nesting),
             tokens[tokens.first_too_deep()].begin());
      return;
    }
    const Outline outline = outline_of(tokens, file.is_cpp);
    definitions.add_configuration(tokens, outline.definitions);
    for (const Declaration& declaration : outline.declarations) {
      declarations.add(tokens, declaration);
    }
    const std::optional<Offset> brace = unpaired_brace(tokens);
    if (!brace) {
      any_balanced = true;
      append(file.enclosed, outline.enclosed);
    } else if (!first_unpaired_brace) {
      first_unpaired_brace = brace;
    }
  }
  if (first_unpaired_brace && !any_balanced) {
    refuse(file, DiagnosticId::unbalanced_braces, "this brace has no partner",
           *first_unpaired_brace);
  } else if (!configurations.covered_all()) {
    refuse(file, DiagnosticId::too_many_arms,
           fmt::format("its #if arms need more than {} views", max_configurations), 0);
  } else {
    file.functions = definitions.take_functions();
  }
}

void parse_text(ParsedFile& file) {
  auto [lexed, tokens] = lex(file.text.bytes());
  file.lexed = std::move(lexed);
  file.first_token = tokens.empty() ? file.text.size() : tokens.front().begin();
  const std::string extension = file.location.extension();
  file.is_cpp = extension == ".h" ? looks_like_cpp(tokens) : extension != ".c";
  file.conditionals.emplace(file.lexed);
  read_directives(file);
  if (const auto directive = file.conditionals->unpaired_directive()) {
    refuse(file, DiagnosticId::unbalanced_directives,
           "this directive has no partner, or nests too deep", *directive);
    return;
  }
  find_annotations(file, tokens);
  read_configurations(file, tokens);
}

std::shared_ptr<ParsedFile> empty_file(std::string path, std::filesystem::path location) {
  auto file = std::make_shared<ParsedFile>();
  file->path = std::move(path);
  file->location = std::move(location);
  file->is_header = is_header_name(file->location);
  return file;
}

}  // namespace

std::string FunctionIdentity::qualified_name() const {
  return owner.empty() ? name : fmt::format("{}::{}", owner, name);
}

bool ParsedFile::mentions_dftracer() const { return contains(text.bytes(), dftracer_macro_prefix); }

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
  auto file = empty_file(std::move(path), std::move(location));
  file->text = Text(std::move(content));
  const std::string_view bytes = file->text.bytes();
  if (bytes.size() > max_file_size) {
    refuse(*file, DiagnosticId::file_too_large, "the file is larger than 32 MiB",
           file->text.start(), "fix the file, or exclude it");
  } else if (bytes.find('\0') != std::string_view::npos) {
    refuse(*file, DiagnosticId::binary_file, "the file holds NUL bytes: it is binary, or UTF-16",
           file->text.start());
  } else {
    parse_text(*file);
  }
  return file;
}

std::shared_ptr<const ParsedFile> unread_source(std::string path, std::filesystem::path location,
                                                Diagnostic reason) {
  auto file = empty_file(std::move(path), std::move(location));
  file->is_cpp = !is_one_of(file->location.extension().native(), {".c", ".h"});
  file->conditionals.emplace(file->lexed);
  file->refusal = std::move(reason);
  return file;
}

}  // namespace dft::annotate
