// The report for a terminal.
#pragma once

#include <string>
#include <vector>

#include "report/report.h"
#include "support/terminal.h"

namespace dft::report {

// What comes before the diagnostics.
std::string verdict_text(const Report& report, Style style);

// What comes after them. Unless `everything` is set, each list is cut to its most telling rows, and
// a comparison takes the place of the run's own lists.
std::string details_text(const Report& report, bool everything, Style style);

// What a reader needs to know to believe the split of time. The page shows these too.
std::vector<std::string> remarks_on_time(const Report& report);

}  // namespace dft::report
