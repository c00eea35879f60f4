// `dft-probe run --source` and `--html`: going on to dft-report, for the run that has just ended and no other.
#pragma once

#include <string>

#include "probe/run.h"

namespace dft::probe {

struct ReportOptions {
  std::string dft_report;  // Its path.
  Words sources;
  std::string html;

  bool wanted() const { return !sources.empty() || !html.empty(); }
};

// Throws an InputError now for what would stop the report only after a long job.
void require_usable(const ReportOptions& options);

Command report_command(const ReportOptions& options, const std::string& folder);

// The same for the user to type; empty if there are no traces.
std::string next_step(const Run& run, const ReportOptions& options);

// The run's diagnostics that dft-report will not give itself.
Diagnostics beyond_the_report(const Run& run);

}  // namespace dft::probe
