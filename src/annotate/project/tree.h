// Finds a project's root and its source files. It goes by the names of files and by what git
// ignores. Build files are searched for words, and never evaluated.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "annotate/project/source_file.h"
#include "support/text.h"

namespace dft::annotate {

// The nearest folder at or above `folder` that holds a .git.
std::optional<std::filesystem::path> git_work_tree(const std::filesystem::path& folder);

// Searches upwards from `folder`, and no further than the top of a git work tree. The root is:
// - the nearest folder with a settings file;
// - or else the top of the run of folders with build files. The run may skip one folder, and ends
//   at a whole package that the build above it does not name;
// - or else the top of the work tree.
// Nothing if there is no sign of a project.
std::optional<std::filesystem::path> project_root(const std::filesystem::path& folder);

struct FoundSource {
  std::string name;  // relative to the folder that was searched
  bool is_link = false;

  bool operator<(const FoundSource& other) const { return name < other.name; }
};

using NameTest = bool (*)(const std::filesystem::path&);

// The sources at any depth, sorted. It leaves out hidden folders, build trees, environments and
// what git ignores.
std::vector<FoundSource> sources_below(const std::filesystem::path& folder,
                                       NameTest is_wanted = is_source_name);
// The sources in the folder itself, sorted.
std::vector<FoundSource> sources_in(const std::filesystem::path& folder);

// The files of a compile_commands.json.
std::vector<std::filesystem::path> sources_compiled_by(const std::filesystem::path& database);

// Those of `folders` that have one of the words in a build file, of their own or of a folder above,
// up to `root`.
std::set<std::filesystem::path> folders_built_with(WordList words,
                                                   const std::set<std::filesystem::path>& folders,
                                                   const std::filesystem::path& root);

}  // namespace dft::annotate
