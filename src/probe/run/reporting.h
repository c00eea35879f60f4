// `dft-probe run --source` and `--html` go on to dft-report's report, for the run that has just
// ended and no other. Nothing that goes wrong here may cost the user the job or its exit status.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "probe/base/results.h"
#include "report/analysis/report.h"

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

struct RunReport {
  // Nothing if no report was asked for, or if the traces could not be read.
  std::optional<report::Report> content;
  // Why the report was made without the sources.
  std::optional<Diagnostic> source_fault;
  // Why its page was not written.
  std::optional<Diagnostic> page_fault;
};

// Returns the traces' summaries. If a report is wanted, it is made in the same pass over them.
// Throws an InputError if they cannot be read.
std::vector<trace::Process> read_traces(const std::string& folder, const ReportOptions& options,
                                        RunReport& report);

// Writes the page, if one was asked for.
void write_page(const ReportOptions& options, RunReport& report);

// The dft-report command that would show the traces in `folder`.
std::string report_command(const std::string& folder, const std::vector<trace::Process>& processes,
                           const ReportOptions& options);

}  // namespace dft::probe
