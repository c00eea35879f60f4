// The whole report as a value, which the files in output/ render.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "report/breakdown.h"
#include "report/comparison.h"
#include "report/coverage.h"
#include "report/file_groups.h"
#include "report/findings.h"
#include "report/profile/profile.h"
#include "report/ranks.h"
#include "report/runs.h"
#include "report/timeline.h"
#include "support/diagnostic.h"

namespace dft::report {

struct Request {
  std::vector<std::filesystem::path> traces;
  std::optional<std::vector<Annotation>> annotations{};
  std::function<std::vector<Annotation>()>
      implied_annotations{};         // Asked only if those leave events unexplained.
  std::optional<std::size_t> run{};  // From 1, oldest first; the latest if absent.
  bool merge_runs = false;
  std::optional<std::size_t> ranks{};  // How many the job had.
  trace::Progress progress{};
};

struct Report {
  std::vector<Diagnostic> diagnostics;
  std::string verdict;  // "Complete" or "Incomplete", with its reservations.
  std::string summary;
  bool guarded = false;  // Every trace was made under the guard.
  bool bytes_are_lower_bound = false;

  std::vector<Run> runs;                 // All that were found.
  std::optional<std::size_t> run_shown;  // From 1; absent if they were merged.
  Run shown;

  Profile profile;  // Its ranks are in order: by rank, then host and pid.

  // These are summed over the processes.
  Nanoseconds wall_time = 0;
  Nanoseconds in_io_calls = 0;
  Nanoseconds overhead = 0;  // The guard's own time, over all threads.
  std::vector<std::pair<std::string, Totals>>
      by_comp;  // Most time first. The times add up to `wall_time`.
  std::vector<Function> functions;
  std::vector<Function> unannotated_io;

  std::vector<Imbalance> imbalances;
  std::vector<FileGroup> file_groups;
  Timeline timeline;
  std::vector<Finding> findings;
  std::optional<Coverage> coverage;
  std::optional<Comparison> comparison;  // Left to the caller.

  bool complete() const { return !has_error(diagnostics); }

  // Empty for CallTree::no_function.
  std::string function_name(LabelId function) const;

  std::vector<trace::Process> processes() const;
};

// Throws an InputError for a file that is no trace, or a run that does not exist.
Report build_report(const Request& request);

}  // namespace dft::report
