#include "annotate/project/tree.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "annotate/project/settings.h"
#include "annotate/project/source_file.h"
#include "support/files.h"
#include "support/process.h"

namespace dft::annotate {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 9> build_file_names{
    "CMakeLists.txt", "meson.build", "configure.ac", "configure.in", "Makefile.am",
    "Makefile",       "GNUmakefile", "makefile",     "Makefile.inc"};

bool holds(const fs::path& folder, std::string_view name) {
  return access((folder.native() + '/' + std::string(name)).c_str(), F_OK) == 0;
}

bool holds_build_file(const fs::path& folder) {
  return std::any_of(build_file_names.begin(), build_file_names.end(),
                     [&](auto name) { return holds(folder, name); });
}

bool build_files_mention(const fs::path& folder, WordList words) {
  return std::any_of(build_file_names.begin(), build_file_names.end(), [&](std::string_view name) {
    const std::string file = folder.native() + '/' + std::string(name);
    if (access(file.c_str(), R_OK) != 0 || !fs::is_regular_file(file)) return false;
    const std::string text = read_file(file);
    return std::any_of(words.begin(), words.end(),
                       [&](std::string_view word) { return contains(text, word); });
  });
}

// Whether a whole package was merely unpacked within another, whose build does not name it.
bool stands_apart(const fs::path& package, const fs::path& outer) {
  const auto signs = {"configure.ac", "configure",   "COPYING",
                      "LICENSE",      "LICENSE.txt", "LICENSE.md"};
  return std::any_of(signs.begin(), signs.end(),
                     [&](const char* name) { return holds(package, name); }) &&
         !build_files_mention(outer, {package.filename().native()});
}

bool is_environment(const fs::path& folder) {
  return holds(folder, "pyvenv.cfg") || holds(folder, "conda-meta");
}

// A folder that is configured in place is none, because it still holds the sources.
bool is_build_tree(const fs::path& folder) {
  return holds(folder, "meson-private") ||
         (holds(folder, "CMakeCache.txt") && !holds(folder, "CMakeLists.txt")) ||
         (holds(folder, "config.status") && !holds(folder, "configure"));
}

bool is_generated_folder(const fs::path& folder) {
  const std::string name = folder.filename();
  return starts_with(name, ".") ||
         is_one_of(name, {"CMakeFiles", "node_modules", "site-packages"}) ||
         is_environment(folder) || is_build_tree(folder);
}

// The names are relative to `folder`, and those of folders end in a slash. If `folder` is itself
// ignored, what it holds is not, since the user asked for it all the same.
std::set<std::string> ignored_by_git(const fs::path& folder) {
  std::set<std::string> ignored;
  if (!git_work_tree(folder)) return ignored;
  Command git({"git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--ignored",
               "--exclude-standard", "--directory"});
  git.directory = folder;
  const std::string names = run_captured(git).out;
  for (std::size_t at = 0; at < names.size(); at = names.find('\0', at) + 1) {
    ignored.emplace(names.c_str() + at);
  }
  return ignored;
}

bool is_source_entry(const fs::directory_entry& entry, NameTest is_wanted) {
  std::error_code dangling;
  return is_wanted(entry.path()) && !starts_with(entry.path().filename().native(), ".") &&
         entry.is_regular_file(dangling);
}

}  // namespace

std::optional<fs::path> git_work_tree(const fs::path& folder) {
  for (fs::path at = fs::absolute(folder).lexically_normal(); at.has_relative_path();
       at = at.parent_path()) {
    if (holds(at, ".git")) return at;
  }
  return std::nullopt;
}

std::optional<fs::path> project_root(const fs::path& folder) {
  std::optional<fs::path> top;
  int gap = 0;  // the folders without a build file since the last one that had one
  for (fs::path at = folder; at.has_relative_path(); at = at.parent_path()) {
    if (holds(at, settings_file_name)) return at;
    // Source folders often have no build file of their own, but a project's top is seldom far above
    // the last one.
    if (holds_build_file(at) && (!top || gap <= 1)) {
      if (top && stands_apart(*top, at)) return top;
      top = at;
      gap = 0;
    } else {
      ++gap;
    }
    if (holds(at, ".git")) return top ? top : at;
  }
  return top;
}

std::vector<FoundSource> sources_below(const fs::path& folder, NameTest is_wanted) {
  const std::set<std::string> ignored = ignored_by_git(folder);
  const std::size_t prefix = (folder / "").native().size();
  std::vector<FoundSource> sources;
  fs::recursive_directory_iterator walk(folder, fs::directory_options::skip_permission_denied);
  // A range-for would advance a copy, which in gcc 8's library does not see
  // disable_recursion_pending.
  for (; walk != fs::end(walk); ++walk) {
    const fs::directory_entry& entry = *walk;
    std::error_code dangling;
    const std::string relative = entry.path().native().substr(prefix);
    if (entry.is_directory(dangling)) {
      if (ignored.count(relative + '/') > 0 || is_generated_folder(entry.path())) {
        walk.disable_recursion_pending();
      }
    } else if (is_source_entry(entry, is_wanted) && ignored.count(relative) == 0) {
      sources.push_back({relative, entry.is_symlink()});
    }
  }
  std::sort(sources.begin(), sources.end());
  return sources;
}

std::vector<FoundSource> sources_in(const fs::path& folder) {
  std::vector<FoundSource> sources;
  for (const auto& entry :
       fs::directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (is_source_entry(entry, is_source_name)) {
      sources.push_back({entry.path().filename(), entry.is_symlink()});
    }
  }
  std::sort(sources.begin(), sources.end());
  return sources;
}

std::vector<fs::path> sources_compiled_by(const fs::path& database) {
  std::vector<fs::path> sources;
  try {
    const auto commands = nlohmann::json::parse(read_file(database));
    for (const auto& command : commands.get_ref<const nlohmann::json::array_t&>()) {
      const fs::path file = database.parent_path() / command.at("directory").get<std::string>() /
                            command.at("file").get<std::string>();
      if (is_source_name(file)) sources.push_back(file.lexically_normal());
    }
  } catch (const nlohmann::json::exception& error) {
    throw InputError(
        DiagnosticId::bad_compile_commands,
        fmt::format("{} is not a compilation database: {}", database.native(), error.what()));
  }
  const auto exists = [](const fs::path& file) { return access(file.c_str(), F_OK) == 0; };
  const auto first = std::find_if(sources.begin(), sources.end(), exists);
  if (!sources.empty() && first == sources.end()) {
    throw InputError(DiagnosticId::bad_compile_commands,
                     fmt::format("none of the sources of {} exists, such as {}", database.native(),
                                 sources.front().native()),
                     "make it again in this checkout, or name the source folder");
  }
  // The project is found from the first, and generated sources may not exist yet.
  std::rotate(sources.begin(), first, sources.end());
  return sources;
}

std::set<fs::path> folders_built_with(WordList words, const std::set<fs::path>& folders,
                                      const fs::path& root) {
  // Whether the build files of a folder itself have one of the words.
  std::map<std::string, bool> known;
  std::set<fs::path> found;
  for (const fs::path& folder : folders) {
    for (fs::path at = folder; starts_with(at.native(), root.native()) && at.has_relative_path();
         at = at.parent_path()) {
      const auto [entry, is_new] = known.try_emplace(at);
      if (is_new) entry->second = build_files_mention(at, words);
      if (entry->second) found.insert(folder);
    }
  }
  return found;
}

}  // namespace dft::annotate
