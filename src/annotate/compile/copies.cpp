#include "annotate/compile/copies.h"

#include <fmt/format.h>

#include <algorithm>

#include "annotate/compile/added_lines.h"
#include "annotate/rewrite/edits.h"
#include "annotate/syntax/lexer.h"
#include "support/files.h"

namespace dft::annotate {
namespace {

namespace fs = std::filesystem;

// After a #line with another name, gcc takes the main file for a header, where it gives this
// warning.
constexpr std::string_view main_file_pragma =
    R"(#if defined(__cplusplus) && defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif
)";

// The copy stands in folders named as the original's are, so that a computed name can go up two of
// them.
constexpr int mirrored_folders = 3;

// The result ends in a slash, and is empty for a bare name.
std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

// An absolute path that keeps the file's own name, even if that is a link.
fs::path original_path(const std::string& name) {
  return fs::canonical(folder_of(name) + ".") / file_name(name);
}

bool is_file(const std::string& path) {
  std::error_code unreadable;
  return fs::is_regular_file(path, unreadable);
}

bool fits_in_quotes(std::string_view path) {
  return path.find_first_of("\"\n") == std::string_view::npos;
}

bool is_source_file(const std::string& name) {
  return is_compiled_name(name) && !is_header_name(name);
}

// `__has_include("name")` or `__has_embed(MACRO)`, but not `__has_include(<name>)`
bool is_quoted_probe(const std::vector<Token>& words, std::size_t at) {
  const bool is_probe = words[at].is("__has_include") || words[at].is("__has_embed");
  return is_probe && at + 2 < words.size() && !words[at + 2].is(Tok::less);
}

// Whether the directive may test for a file beside its own. A string in an #if may be the argument
// of a macro that stands for __has_include.
bool probes_quoted_name(const Directive& directive) {
  const bool is_condition = is_one_of(directive.name, {"if", "elif"});
  const std::vector<Token>& words = directive.operands;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if ((is_condition && words[at].is(Tok::string)) || is_quoted_probe(words, at)) return true;
  }
  return false;
}

// The file that an #include or #embed names. The name is empty if a macro gives it, and for any
// other directive.
struct IncludedName {
  std::string name;
  bool is_quoted = false;
  // These take in the quotes or angle brackets.
  Offset begin = 0;
  Offset end = 0;
};

IncludedName name_in(const Text& text, const Directive& directive) {
  if (!is_one_of(directive.name, {"include", "embed"}) || directive.operands.empty()) return {};
  const Offset begin = directive.operands.front().begin();
  const std::string_view rest = text.between(begin, directive.end);
  if (!starts_with_any(rest, {"\"", "<"})) return {};
  const std::size_t close = rest.find(rest.front() == '<' ? '>' : '"', 1);
  if (close == std::string_view::npos) return {};
  return {std::string(rest.substr(1, close - 1)), rest.front() == '"', begin,
          begin + static_cast<Offset>(close) + 1};
}

// DFTracer's macros go first, since any include may lead to spans. Their header changes nothing for
// the others.
std::string lines_before_source() {
  return as_added_lines(fmt::format("#include <dftracer/kit_macros.h>\n{}", main_file_pragma));
}

fs::path last_folders(fs::path folder) {
  fs::path tail;
  for (int level = 0; level < mirrored_folders && folder.has_relative_path(); ++level) {
    tail = tail.empty() ? folder.filename() : folder.filename() / tail;
    folder = folder.parent_path();
  }
  return tail;
}

// Surrounds the copy with links to the original's neighbours. The preprocessor then finds the names
// that only it knows, which it looks up from the copy's folder.
void link_neighbours(fs::path original, fs::path copy) {
  for (int level = 0; level < mirrored_folders && original.has_relative_path(); ++level) {
    std::error_code unreadable;
    for (const auto& entry : fs::directory_iterator(original.parent_path(), unreadable)) {
      if (entry.path() != original) {
        fs::create_symlink(entry.path(), copy.parent_path() / entry.path().filename());
      }
    }
    original = original.parent_path();
    copy = copy.parent_path();
  }
}

}  // namespace

std::optional<std::string> Copies::copy_of(const std::string& source) {
  const File& file = add_file(source, Role::source);
  for (const std::string& name : call_.forced_includes) {
    const std::optional<std::string> header = find_included(name, /*is_quoted=*/true, "");
    if (header) keep_original(*header);
  }
  while (!unread_.empty()) {
    read_includes(*unread_.front());
    unread_.pop_front();
  }
  for (const File* each : place_copies(source)) write_copy(*each);
  return file.copy.empty() ? std::nullopt : std::optional(file.copy.native());
}

Copies::File& Copies::add_file(const std::string& name, Role role) {
  const fs::path location = fs::canonical(name);
  const auto known = files_.find(location);
  if (known != files_.end()) return known->second;
  const bool is_source = role == Role::source;
  File file;
  file.name = name;
  file.is_source = is_source;
  AnnotatedText annotated =
      is_source ? annotator_.source_text(name) : annotator_.header_text(location);
  file.is_annotated = annotated.text.has_value();
  file.follows_headers = annotated.follows_headers && headers_ == Headers::annotated;
  if (annotated.text) {
    file.text = std::move(*annotated.text);
  } else if (fs::file_size(name) <= max_file_size) {
    file.text = read_file(name);
  }
  // From a copy, #include_next would search other folders.
  file.stays_original = !is_source && contains(file.text, "include_next");
  File& added = files_.emplace(location, std::move(file)).first->second;
  unread_.push_back(&added);
  return added;
}

void Copies::read_includes(File& file) {
  const Text text(file.text);
  const Lexed lexed = lex(text.bytes()).first;
  const std::string folder = folder_of(file.name);
  // Only the first include of a source, before any code, can be a precompiled header.
  bool is_first = file.is_source;
  for (const Directive& directive : lexed.directives) {
    if (directive.name != "include") continue;
    const IncludedName included = name_in(text, directive);
    const std::optional<std::string> path =
        find_included(included.name, included.is_quoted, folder);
    const bool may_be_precompiled = is_first && directive.next_token == 0;
    is_first = false;
    if (may_be_precompiled && find_included(included.name + ".gch", included.is_quoted, folder)) {
      file.precompiled_header_end = directive.end;
      if (path) keep_original(*path);
    }
    if (!path) continue;
    const bool is_source = is_source_file(*path);
    const bool is_followed =
        is_source || (file.follows_headers && annotator_.is_in_project(fs::canonical(*path)));
    if (!is_followed) continue;
    File& target = add_file(*path, is_source ? Role::source : Role::header);
    file.includes.emplace(directive.begin, &target);
    target.includers.push_back(&file);
  }
}

// The compiler reads this header whatever we do. Under #pragma once, a copy of it or of what it
// includes would be read as a second file.
void Copies::keep_original(const std::string& name) {
  std::vector<std::string> pending{name};
  while (!pending.empty()) {
    const std::string header = pending.back();
    pending.pop_back();
    File& file = add_file(header, Role::header);
    if (file.stays_original) continue;
    file.stays_original = true;
    const Text text(file.text);
    const Lexed lexed = lex(text.bytes()).first;
    for (const Directive& directive : lexed.directives) {
      const IncludedName included = name_in(text, directive);
      const std::optional<std::string> path =
          find_included(included.name, included.is_quoted, folder_of(header));
      if (path && annotator_.is_in_project(fs::canonical(*path))) pending.push_back(*path);
    }
  }
}

// Gives a path to the copy of each file that is annotated or includes a copy, and returns those
// files. All have their path before any is written, since headers can include each other.
std::vector<Copies::File*> Copies::place_copies(const std::string& source) {
  std::vector<File*> pending;
  for (auto& [location, file] : files_) {
    const auto has_copy = [](const auto& include) { return !include.second->copy.empty(); };
    if (file.is_annotated || std::any_of(file.includes.begin(), file.includes.end(), has_copy)) {
      pending.push_back(&file);
    }
  }
  std::vector<File*> placed;
  while (!pending.empty()) {
    File& file = *pending.back();
    pending.pop_back();
    if (file.stays_original || !file.copy.empty()) continue;
    if (!scratch_) scratch_.emplace(original_path(source).native());
    // The copy keeps its name, from which the compiler derives those of its outputs.
    const fs::path original = original_path(file.name);
    file.copy = scratch_->path() / std::to_string(placed_) / last_folders(original.parent_path()) /
                original.filename();
    ++placed_;
    if (!file.is_source) has_header_ = true;
    placed.push_back(&file);
    append(pending, file.includers);
  }
  return placed;
}

// Points each include at the file's copy, or spells out its path if it is found beside the
// original. -iquote would do the latter for every header's includes too, and could change which
// files they get.
Copies::RedirectedText Copies::with_includes_redirected(const File& file) {
  const std::string folder = folder_of(file.name);
  // The "/./" sets these paths apart from any that the user gave.
  const std::string absolute_folder =
      starts_with(folder, "/") ? folder
                               : fmt::format("{}/./{}", fs::current_path().native(), folder);
  const Text text(file.text);
  const Lexed lexed = lex(text.bytes()).first;
  Edits edits(text);
  // A byte order mark is allowed only at the very start, where the #line will be.
  edits.replace(0, text.start(), "");
  if (file.is_source) {
    edits.insert(std::max(text.start(), file.precompiled_header_end), lines_before_source());
  }
  bool needs_neighbours = !fits_in_quotes(absolute_folder);
  for (const Directive& directive : lexed.directives) {
    if (probes_quoted_name(directive)) needs_neighbours = true;
    if (!is_one_of(directive.name, {"include", "embed"})) continue;
    const IncludedName included = name_in(text, directive);
    if (included.name.empty()) needs_neighbours = true;
    const auto target = file.includes.find(directive.begin);
    const bool is_beside = included.is_quoted && !starts_with(included.name, "/") &&
                           is_file(absolute_folder + included.name);
    if (target != file.includes.end() && !target->second->copy.empty()) {
      edits.replace(included.begin, included.end, '"' + target->second->copy.native() + '"');
    } else if (is_beside && fits_in_quotes(absolute_folder)) {
      edits.insert(included.begin + 1, absolute_folder);
      if (absolute_folder != folder) paths_.add(absolute_folder, folder);
    }
  }
  return {edits.apply(), needs_neighbours};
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

void Copies::write_copy(const File& file) {
  auto [text, needs_neighbours] = with_includes_redirected(file);
  const std::string folder = file.copy.parent_path() / "";
  fs::create_directories(folder);
  if (needs_neighbours) link_neighbours(original_path(file.name), file.copy);
  // A header's #line is enough for the compiler, and options for hundreds of them would not fit in
  // its environment.
  const bool needs_option = file.is_source || needs_neighbours;
  paths_.add(folder, folder_of(file.name),
             needs_option ? PathMap::Reach::everywhere : PathMap::Reach::outputs_only);

  std::string_view first_lines;
  const std::string header = file.copy.native() + ".dft.h";
  std::optional<ModuleUnit> unit = file.is_source ? as_module_unit(text, header) : std::nullopt;
  if (unit) {
    has_module_unit_ = true;
    first_lines = "module;\n";
    text = std::move(unit->text);
    write_file(header, unit->header);
    paths_.add(header, file.name);
  }
  write_file(file.copy, fmt::format("{}#line 1 {}\n{}", first_lines, as_c_string(file.name),
                                    renumber_lines(std::move(text))));
  // __TIMESTAMP__ must give the time of the original.
  fs::last_write_time(file.copy, fs::last_write_time(file.name));
}

}  // namespace dft::annotate
