// Finding a project's root and its source files.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "annotate/project/source_file.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {

std::optional<std::filesystem::path> git_work_tree(const std::filesystem::path& folder);

// The nearest folder at or above `folder` with a settings file; else the top of the unbroken run of
// folders with build files, up to one that does not name the package below it; or of the git work
// tree. Nothing if there is no sign of a project.
std::optional<std::filesystem::path> project_root(const std::filesystem::path& folder);

struct FoundSource {
  std::string name;  // relative to the folder that was searched
  bool is_link = false;

  bool operator<(const FoundSource& other) const { return name < other.name; }
};

// Sorted. Leaves out hidden folders, build trees, environments and what git ignores.
using NameTest = bool (*)(const std::filesystem::path&);
std::vector<FoundSource> sources_below(const std::filesystem::path& folder,
                                       NameTest is_wanted = is_source_name);
std::vector<FoundSource> sources_in(const std::filesystem::path& folder);

// The files of a compile_commands.json.
std::vector<std::filesystem::path> sources_compiled_by(const std::filesystem::path& database);

// Those of `folders` that have one of the words in a build file, of their own or of a folder above,
// up to `root`.
std::set<std::filesystem::path> folders_built_with(WordList words,
                                                   const std::set<std::filesystem::path>& folders,
                                                   const std::filesystem::path& root);

}  // namespace dft::annotate
