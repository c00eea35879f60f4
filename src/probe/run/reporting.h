// `dft-probe run --source` and `--html`: going on to the report, for the run that has just ended
// and no other.
#pragma once

#include <string>

#include "probe/run/run.h"

namespace dft::probe {

struct ReportOptions {
  Words sources;
  std::string html;

  bool wanted() const { return !sources.empty() || !html.empty(); }
};

// Throws an InputError now for a page that could not be written after a long job.
void require_writable_page(const ReportOptions& options);

// Sources never keep a job from starting, but a misspelt one is worth knowing of early.
Diagnostics find_absent_sources(const ReportOptions& options);

// The dft-report command for the user to type; empty if there are no traces.
std::string next_step(const Run& run, const ReportOptions& options);

}  // namespace dft::probe
