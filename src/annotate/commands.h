// The subcommands of dft-annotate, from options to a result that main() only has to print.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "annotate/rewrite/apply.h"

namespace dft::annotate {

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
  std::vector<ListedFunction> entries;
  std::vector<std::string> changed_files;
  std::string patch;  // with Options::diff, in place of writing
  std::filesystem::path root;
  Severity failing = Severity::error;  // the least that gives exit status 1
  std::size_t files = 0;
  std::size_t functions = 0;
  std::size_t annotated_functions = 0;
  std::size_t refused_files = 0;
  std::shared_ptr<const Project>
      project;  // Freeing it is a tenth of a run, which a caller that exits can skip.

  int exit_status() const;
};

CommandResult run_check(const Options& options);
CommandResult run_list(const Options& options);
CommandResult run_apply(const Options& options);
CommandResult run_remove(const Options& options);

}  // namespace dft::annotate
