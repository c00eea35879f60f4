#include "annotate/compile/compile.h"

#include <fmt/format.h>

#include "annotate/compile/cache.h"
#include "annotate/compile/command_line.h"
#include "annotate/rewrite/edits.h"
#include "annotate/syntax/lexer.h"
#include "annotate/syntax/words.h"
#include "support/files.h"
#include "support/process.h"

namespace dft::annotate {
namespace {

namespace fs = std::filesystem;

// A path prefix that the compiler is given, and the one that it would have seen without us.
struct Disguise {
  std::string given;
  std::string original;
};

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::string as_c_string(const std::string& text) {
  return '"' + replace_all(replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n") + '"';
}

std::string as_make_word(const std::string& path) {
  return replace_all(replace_all(replace_all(path, " ", "\\ "), "#", "\\#"), "$", "$$");
}

// __has_include with a quoted or computed name, or a macro that may stand for it.
bool probes_quoted_name(const Directive& directive) {
  const std::vector<Token>& words = directive.operands;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at].is(Tok::string) && is_one_of(directive.name, {"if", "elif"})) return true;
    if (words[at].is("__has_include") && at + 2 < words.size() && !words[at + 2].is(Tok::less)) return true;
  }
  return false;
}

// The copy stands in folders named as the original's are, so that a computed name can go up two of them.
constexpr int mirrored_folders = 3;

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

class CopyCompiler {
 public:
  explicit CopyCompiler(std::vector<std::string>& command) : command_(command) {}

  void substitute(std::size_t position, std::string annotated) {
    const std::string source = command_[position];
    const std::string folder = source.substr(0, source.rfind('/') + 1);
    // The copy keeps its name, from which the compiler derives those of its outputs.
    const fs::path original = fs::canonical(folder + ".") / fs::path(source).filename();
    const fs::path copy =
        scratch_.path() / std::to_string(position) / last_folders(original.parent_path()) / original.filename();
    fs::create_directories(copy.parent_path());
    const auto [text, needs_search] = with_includes_anchored(std::move(annotated), folder);
    if (needs_search) link_neighbours(original, copy);
    write_file(copy, fmt::format("#line 1 {}\n{}", as_c_string(source), text));
    fs::last_write_time(copy, fs::last_write_time(source));  // for __TIMESTAMP__
    disguises_.push_back({copy.parent_path().native() + '/', folder});
    command_[position] = copy;
  }

  int run(const std::vector<fs::path>& dependency_files, std::vector<Diagnostic>& diagnostics) {
    const bool maps_prefixes = !starts_with_any(fs::path(command_.front()).filename().native(), {"nv", "pg", "xl"});
    for (const Disguise& disguise : disguises_) {
      if (maps_prefixes) command_.push_back(fmt::format("-ffile-prefix-map={}={}", disguise.given, disguise.original));
    }
    const int status = run_compiler(command_, diagnostics);
    if (status != 0 && diagnostics.empty()) {
      diagnostics.push_back({Severity::note,
                             "annotated-copy",
                             "the compiler was given an annotated copy of the source",
                             {},
                             "if it compiles without --annotate, exclude the function in .dft-annotate.toml"});
    }
    for (const fs::path& file : dependency_files) restore_names_in(file);
    return status;
  }

  static int run_compiler(const std::vector<std::string>& command, std::vector<Diagnostic>& diagnostics) {
    const ProcessResult result = run_attached(Command(command));
    if (result.ending == Ending::not_started) {
      diagnostics.push_back({Severity::error, "no-compiler", fmt::format("{} {}", command.front(), result.describe())});
    }
    return result.shell_status();
  }

 private:
  // Spells out the includes that are found beside the original. -iquote would do so for every header's includes too,
  // and could change which files they get. Also returns whether some name could not be spelled out.
  std::pair<std::string, bool> with_includes_anchored(std::string annotated, const std::string& folder) {
    const std::string anchor =
        starts_with(folder, "/") ? folder : fmt::format("{}/./{}", fs::current_path().native(), folder);
    const Text text(std::move(annotated));
    const Lexed lexed = lex(text.bytes()).first;
    Edits edits(text);
    edits.replace(0, text.start(), "");
    bool needs_search = anchor.find_first_of("\"\n") != std::string::npos;
    for (const Directive& directive : lexed.directives) {
      needs_search |= probes_quoted_name(directive);
      if (directive.name != "include" || directive.operands.empty()) continue;
      const Token& name = directive.operands.front();
      needs_search |= name.is(Tok::name);
      if (!name.is(Tok::string) || starts_with(name.text(), "\"/") || anchor.find_first_of("\"\n") != std::string::npos)
        continue;
      std::error_code unreadable;
      if (fs::is_regular_file(anchor + std::string(name.text().substr(1, name.text().size() - 2)), unreadable)) {
        edits.insert(name.begin() + 1, anchor);
      }
    }
    if (anchor != folder) disguises_.push_back({fs::current_path().native() + "/./", ""});
    return {edits.apply(), needs_search};
  }

  void restore_names_in(const fs::path& dependency_file) const {
    std::error_code missing;
    if (!fs::is_regular_file(dependency_file, missing)) return;
    const std::string written = read_file(dependency_file);
    std::string rules = written;
    for (const Disguise& disguise : disguises_)
      rules = replace_all(rules, as_make_word(disguise.given), as_make_word(disguise.original));
    if (rules != written) write_file(dependency_file, rules);
  }

  std::vector<std::string>& command_;
  TemporaryFolder scratch_{"dft-cc"};
  std::vector<Disguise> disguises_;
};

}  // namespace

int compile_annotated(std::vector<std::string> command, std::vector<Diagnostic>& diagnostics) {
  const CompilerCall call = read_compiler_call(command);
  std::optional<CopyCompiler> compiler;
  for (const std::size_t position : call.sources) {
    std::optional<std::string> annotated = annotated_copy(command[position], diagnostics);
    if (!annotated) continue;
    if (!compiler) compiler.emplace(command);
    compiler->substitute(position, std::move(*annotated));
  }
  return compiler ? compiler->run(call.dependency_files, diagnostics)
                  : CopyCompiler::run_compiler(command, diagnostics);
}

}  // namespace dft::annotate
