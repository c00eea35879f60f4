// The diagnostics that need the call tree or the source. Those about the files alone are in trace/verdict.h.
#pragma once

#include "report/report.h"

namespace dft::report {

void add_findings(const Request& request, const Oddities& oddities, Report& report);

// "Complete, but for forked children (run 3 of 3; 1 other is incomplete)"
std::string verdict_of(const Report& report);

// "./app -v, 2027-01-02 13:42:21, 1.20 s"
std::string describe(const Run& run);

}  // namespace dft::report
