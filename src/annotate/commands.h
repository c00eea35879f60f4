// The subcommands of dft-annotate, from options to a result that main() only has to print.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "annotate/rewrite/apply.h"

namespace dft::annotate {

// The subcommands that work on source files.
enum class Subcommand { check, list, apply, remove };
// The name that the user types.
std::string_view to_string(Subcommand subcommand);

// Each member holds the command-line option of its name.
struct Options {
  std::vector<std::filesystem::path> paths;
  FunctionPatterns only;
  FunctionPatterns exclude;
  std::vector<std::string> comps;
  bool fix = false;
  bool diff = false;
  bool strict = false;
};

struct CommandResult {
  std::vector<Diagnostic> diagnostics;
  // Only `list` and `apply` have these.
  std::vector<ListedFunction> entries;
  // With Options::diff, these files have not been written, and `patch` has their changes.
  std::vector<std::string> changed_files;
  std::string patch;
  // The top folder of the project.
  std::filesystem::path root;
  // The least severity that gives exit status 1.
  Severity failing = Severity::error;
  std::size_t files = 0;
  std::size_t functions = 0;
  std::size_t annotated_functions = 0;
  std::size_t refused_files = 0;
  // The analysed sources, from which SARIF takes its columns. `remove` leaves it null.
  std::shared_ptr<const Project> project;

  int exit_status() const;
};

// Throws InputError if a path or the settings cannot be used, or if a file cannot be written.
CommandResult run_subcommand(Subcommand subcommand, const Options& options);

}  // namespace dft::annotate
