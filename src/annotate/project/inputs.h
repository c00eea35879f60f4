// From the paths that a user names to parsed files. The targets are the files that a command checks
// or edits. Other files of the project are read as context: for their macros, and for the call
// graph. System headers are never read.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "annotate/project/settings.h"
#include "annotate/project/source_file.h"

namespace dft::annotate {

struct Input {
  std::string path;                // as shown to the user
  std::filesystem::path location;  // with symbolic links resolved
  bool is_target = true;
};

// The files of one run, and the settings of their project.
struct Workspace {
  Settings settings;
  bool has_root = false;       // otherwise settings.root is just the folder of the first path
  bool names_folders = false;  // or a compilation database, and not only single files
  bool covers_root = false;    // the inputs include all the sources below the root
  std::vector<Input> inputs;
};

// Paths are files, folders or compilation databases. Throws InputError if one is missing or no
// source is found.
Workspace find_targets(const std::vector<std::filesystem::path>& paths);

// Every source below `root` is a target, but for those that the settings exclude.
Workspace whole_project(const std::filesystem::path& root);
// For a file that belongs to no project: it alone is a target.
Workspace loose_files_beside(const std::filesystem::path& source);

// A file that cannot be read comes back with its `refusal`.
LoadedFiles read_inputs(const std::vector<Input>& inputs);

enum class Context {
  whole_project,
  // For single files with no main() and no INIT or FINI, only the headers that they include.
  as_needed,
};

// Reads the inputs, after adding to them the files that are needed as context.
LoadedFiles read_with_context(Workspace& workspace, Context context);

}  // namespace dft::annotate
