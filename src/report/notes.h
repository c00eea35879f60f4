// The diagnostics that need the call tree or the source, and the verdict. Those about the trace
// files alone are in trace/verdict.h.
#pragma once

#include "report/report.h"

namespace dft::report {

void add_notes(const Request& request, Report& report);

// "Complete, but bytes are a lower bound (run 3 of 3; 1 other is incomplete)"
std::string verdict_of(const Report& report);

}  // namespace dft::report
