// Where a trace measures DFTracer rather than the program.
#pragma once

#include <vector>

#include "report/report.h"

namespace dft::report {

// Annotated functions that are called so often, and are so short, that the trace mostly measures DFTracer.
std::vector<Function> hot_functions(const std::vector<Function>& functions);

// Adds the diagnostics about those, and about DFTracer's pauses.
void note_overhead(Report& report);

}  // namespace dft::report
