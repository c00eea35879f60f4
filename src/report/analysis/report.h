// The whole report as a value. build_report() makes it, and the files in output/ render it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "report/analysis/comparison.h"
#include "report/analysis/coverage.h"
#include "report/analysis/file_groups.h"
#include "report/analysis/findings.h"
#include "report/analysis/functions.h"
#include "report/analysis/imbalance.h"
#include "report/analysis/runs.h"
#include "report/analysis/timeline.h"
#include "report/profile/profile.h"
#include "support/diagnostic.h"

namespace dft::report {

struct Report {
  std::vector<Diagnostic> diagnostics;
  std::string verdict;   // "Complete" or "Incomplete", with its reservations.
  std::string summary;   // The counts of processes and events.
  bool guarded = false;  // Every trace was made under the guard.
  bool bytes_are_lower_bound = false;

  // All the runs that were found, and the one that the rest is about. Its number counts from 1,
  // and is absent if the runs were merged.
  std::vector<Run> runs;
  Run shown;
  std::optional<std::size_t> run_shown;

  // Its processes are sorted by rank, then by host and pid.
  Profile profile;

  // These are summed over the processes.
  Nanoseconds wall_time = 0;
  Nanoseconds in_io_calls = 0;
  Nanoseconds overhead = 0;  // The guard's own time, over all threads.
  // The comp with the most time comes first, and the times add up to `wall_time`.
  std::vector<std::pair<std::string, Totals>> by_comp;
  std::vector<FunctionTotals> functions;
  std::vector<FunctionTotals> unannotated_io;

  std::vector<std::string> remarks_on_time;
  std::vector<Imbalance> imbalances;
  std::vector<FileGroup> file_groups;
  Timeline timeline;
  std::vector<Finding> findings;
  std::optional<Coverage> coverage;      // Only if the source was given.
  std::optional<Comparison> comparison;  // The caller may add it, with compare().

  bool complete() const { return !has_error(diagnostics); }

  // A copy of each process's summary, as the functions of src/trace take them.
  std::vector<trace::Process> processes() const {
    std::vector<trace::Process> summaries;
    summaries.reserve(profile.processes.size());
    for (const ProcessProfile& process : profile.processes) summaries.push_back(process.summary);
    return summaries;
  }
};

}  // namespace dft::report
