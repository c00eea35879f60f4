#include "annotate/compile/copies.h"

#include <fmt/format.h>

#include <algorithm>

#include "annotate/compile/module_unit.h"
#include "annotate/rewrite/edits.h"
#include "annotate/rewrite/renumber.h"
#include "annotate/syntax/lexer.h"
#include "support/files.h"

namespace dft::annotate {
namespace {

namespace fs = std::filesystem;

// After a #line with another name, gcc takes the main file for a header, where it gives this warning.
constexpr std::string_view main_file_pragma = R"(#if defined(__cplusplus) && defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif
)";

// The copy stands in folders named as the original's are, so that a computed name can go up two of them.
constexpr int mirrored_folders = 3;

// With its final slash; empty for a bare name.
std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

bool is_file(const std::string& path) {
  std::error_code unreadable;
  return fs::is_regular_file(path, unreadable);
}

bool fits_in_quotes(std::string_view path) { return path.find_first_of("\"\n") == std::string_view::npos; }

// Whether an included file of this name is replaced by its annotated copy.
bool gets_copy(const std::string& name) { return is_compiled_name(name) && !is_header_name(name); }

// __has_include or __has_embed with a quoted or computed name, or a macro that may stand for it.
bool probes_quoted_name(const Directive& directive) {
  const std::vector<Token>& words = directive.operands;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at].is(Tok::string) && is_one_of(directive.name, {"if", "elif"})) return true;
    const bool is_probe = words[at].is("__has_include") || words[at].is("__has_embed");
    if (is_probe && at + 2 < words.size() && !words[at + 2].is(Tok::less)) return true;
  }
  return false;
}

// The name in an #include or #embed, with its quotes or angle brackets; empty if a macro gives it.
std::string_view delimited_name(const Text& text, const Directive& directive) {
  const std::string_view rest = text.between(directive.operands.front().begin(), directive.end);
  if (!starts_with_any(rest, {"\"", "<"})) return {};
  return rest.substr(0, rest.find(rest.front() == '<' ? '>' : '"', 1) + 1);
}

// It follows the first include, which could not be a precompiled header after it.
std::string with_main_file_pragma(std::string source_text) {
  const Text text(std::move(source_text));
  const Lexed lexed = lex(text.bytes()).first;
  const auto include = std::find_if(lexed.directives.begin(), lexed.directives.end(), [&](const Directive& each) {
    return each.name == "include" && each.next_token == 0 && each.end < text.size();
  });
  Edits edits(text);
  edits.insert(include == lexed.directives.end() ? 0 : include->end, as_added_lines(main_file_pragma));
  return edits.apply();
}

fs::path last_folders(const fs::path& folder) {
  fs::path tail;
  fs::path at = folder;
  for (int level = 0; level < mirrored_folders && at.has_relative_path(); ++level, at = at.parent_path())
    tail = tail.empty() ? at.filename() : at.filename() / tail;
  return tail;
}

// For names that only the preprocessor knows, which it looks up from the copy's folder.
void link_neighbours(fs::path original, fs::path copy) {
  for (int level = 0; level < mirrored_folders && original.has_relative_path(); ++level) {
    std::error_code unreadable;
    for (const auto& entry : fs::directory_iterator(original.parent_path(), unreadable)) {
      if (entry.path() != original) fs::create_symlink(entry.path(), copy.parent_path() / entry.path().filename());
    }
    original = original.parent_path();
    copy = copy.parent_path();
  }
}

}  // namespace

std::optional<std::string> Copies::copy_of(const std::string& source) {
  // A file that includes itself finds no copy here yet, and so gets the original.
  const auto [known, is_new] = copies_.try_emplace(fs::canonical(source));
  if (!is_new) return known->second;
  std::optional<std::string> annotated = annotator_.text_of(source);
  const bool is_annotated = annotated.has_value();
  if (!is_annotated && fs::file_size(source) > max_file_size) return std::nullopt;
  Redirected redirected =
      redirect_includes(is_annotated ? std::move(*annotated) : read_file(source), folder_of(source));
  if (is_annotated || redirected.includes_copy) known->second = write_copy(source, std::move(redirected));
  return known->second;
}

// Spells out the names that are found beside the original. -iquote would do so for every header's includes too, and
// could change which files they get.
Copies::Redirected Copies::redirect_includes(std::string source_text, const std::string& folder) {
  // The "/./" sets these paths apart from any that the user gave.
  const std::string anchor =
      starts_with(folder, "/") ? folder : fmt::format("{}/./{}", fs::current_path().native(), folder);
  const Text text(std::move(source_text));
  const Lexed lexed = lex(text.bytes()).first;
  Edits edits(text);
  edits.replace(0, text.start(), "");
  Redirected result;
  result.needs_neighbours = !fits_in_quotes(anchor);
  for (const Directive& directive : lexed.directives) {
    result.needs_neighbours |= probes_quoted_name(directive);
    if (!is_one_of(directive.name, {"include", "embed"}) || directive.operands.empty()) continue;
    const std::string_view delimited = delimited_name(text, directive);
    result.needs_neighbours |= delimited.empty();
    if (delimited.empty()) continue;
    const std::string name(delimited.substr(1, delimited.size() - 2));
    const bool is_quoted = delimited.front() == '"';
    const Offset begin = directive.operands.front().begin();

    const bool may_have_copy = directive.name == "include" && gets_copy(name);
    const std::optional<std::string> included = may_have_copy ? find_included(name, is_quoted, folder) : std::nullopt;
    const std::optional<std::string> copy = included ? copy_of(*included) : std::nullopt;
    if (copy) {
      edits.replace(begin, begin + static_cast<Offset>(delimited.size()), '"' + *copy + '"');
      result.includes_copy = true;
    } else if (is_quoted && !starts_with(name, "/") && fits_in_quotes(anchor) && is_file(anchor + name)) {
      edits.insert(begin + 1, anchor);
      if (anchor != folder) paths_.add(anchor, folder);
    }
  }
  result.text = edits.apply();
  return result;
}

std::optional<std::string> Copies::find_included(const std::string& name, bool is_quoted,
                                                 const std::string& folder) const {
  if (starts_with(name, "/")) return is_file(name) ? std::optional(name) : std::nullopt;
  std::vector<std::string> folders;
  if (is_quoted) {
    folders.push_back(folder);
    append(folders, call_.quote_folders);
  }
  append(folders, call_.include_folders);
  for (const std::string& each : folders) {
    const std::string path = fs::path(each) / name;
    if (is_file(path)) return path;
  }
  return std::nullopt;
}

std::string Copies::write_copy(const std::string& source, Redirected redirected) {
  const std::string folder = folder_of(source);
  // The copy keeps its name, from which the compiler derives those of its outputs.
  const fs::path original = fs::canonical(folder + ".") / fs::path(source).filename();
  if (!scratch_) scratch_.emplace(original.native());
  const fs::path top = scratch_->path() / std::to_string(written_++);
  const fs::path copy = top / last_folders(original.parent_path()) / original.filename();
  fs::create_directories(copy.parent_path());
  if (redirected.needs_neighbours) link_neighbours(original, copy);
  paths_.add(copy.parent_path() / "", folder);

  std::string_view first_lines;
  const std::string header = top.native() + ".h";
  if (std::optional<ModuleUnit> unit = as_module_unit(redirected.text, header)) {
    has_module_unit_ = true;
    first_lines = "module;\n";
    redirected.text = std::move(unit->text);
    write_file(header, unit->header);
    paths_.add(header, source);
  } else {
    redirected.text = with_main_file_pragma(std::move(redirected.text));
  }
  write_file(copy, fmt::format("{}#line 1 {}\n{}", first_lines, as_c_string(source),
                               renumber_lines(std::move(redirected.text))));
  fs::last_write_time(copy, fs::last_write_time(source));  // for __TIMESTAMP__
  return copy;
}

}  // namespace dft::annotate
