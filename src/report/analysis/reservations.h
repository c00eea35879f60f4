// What a reader must know to believe the report's figures, in a few words each. These are no
// diagnostics: they stand beside the figures that they qualify.
#pragma once

#include <string>
#include <vector>

#include "report/analysis/report.h"

namespace dft::report {

// "Complete, but bytes are a lower bound (run 3 of 3; 1 other is incomplete)". The report must have
// all its diagnostics.
std::string verdict_of(const Report& report);

// What the split of the time by comp leaves out, or counts in a row where it is not expected.
std::vector<std::string> remarks_on_time(const Report& report);

}  // namespace dft::report
