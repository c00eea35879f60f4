// Finding a project's root and its source files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace dft::annotate {

// The nearest folder at or above `folder` with a settings file; else the top of the unbroken run of folders with
// build files, or of the git work tree. Nothing if there is no sign of a project.
std::optional<std::filesystem::path> project_root(const std::filesystem::path& folder);

// Sorted, and relative to `folder`. Leaves out hidden folders, build trees, environments and what git ignores.
std::vector<std::string> sources_below(const std::filesystem::path& folder);
std::vector<std::string> sources_in(const std::filesystem::path& folder);

// The files of a compile_commands.json.
std::vector<std::filesystem::path> sources_compiled_by(const std::filesystem::path& database);

// The text of the build files in `folder` and in each folder above it, up to `root`.
std::string build_files_text(const std::filesystem::path& folder, const std::filesystem::path& root);

}  // namespace dft::annotate
