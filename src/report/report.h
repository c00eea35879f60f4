// The whole report as a value, which the files in output/ render.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "report/breakdown.h"
#include "report/coverage.h"
#include "report/profile/profile.h"
#include "report/ranks.h"
#include "report/runs.h"
#include "support/diagnostic.h"

namespace dft::report {

struct Request {
  std::vector<std::filesystem::path> traces;
  std::optional<std::vector<Annotation>> annotations{};
  std::function<std::vector<Annotation>()> implied_annotations{};  // Asked only if those leave events unexplained.
  std::optional<std::size_t> run{};                                // From 1, oldest first; the latest if absent.
  bool merge_runs = false;
  std::optional<std::size_t> ranks{};  // How many the job had.
  trace::Progress progress{};
};

struct Report {
  std::vector<Diagnostic> diagnostics;
  std::string verdict;  // "Complete" or "Incomplete", with its reservations.
  std::string summary;

  std::vector<Run> runs;                 // All that were found.
  std::optional<std::size_t> run_shown;  // From 1; absent if they were merged.
  Run shown;

  std::vector<Rank> ranks;  // By rank, then host and pid.
  std::vector<Imbalance> imbalances;
  CallTree tree;
  Totals all;
  Nanoseconds in_io_calls = 0;
  std::vector<std::pair<std::string, Totals>> by_comp;  // Most time first.
  std::vector<Function> functions;

  std::vector<Function> unannotated_io;  // Of whole traces only: a cut one has lost its callers.
  std::vector<Function> hot;
  std::optional<Coverage> coverage;

  bool complete() const { return !has_error(diagnostics); }
};

// Throws an InputError for a file that is no trace, or a run that does not exist.
Report build_report(const Request& request);

}  // namespace dft::report
