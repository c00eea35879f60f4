// The diagnostics that need more than the summaries of the processes: the list of runs, the call
// tree or the source. Those about the trace files alone are in trace/verdict.h.
#pragma once

#include <cstddef>
#include <optional>

#include "report/analysis/report.h"

namespace dft::report {

// What the user said about the traces.
struct UserClaims {
  bool chose_run = false;  // One run by its number, or all of them.
  std::optional<std::size_t> ranks{};
};

// Adds to the report's diagnostics.
void add_notes(const UserClaims& claims, Report& report);

}  // namespace dft::report
