// The report for a terminal.
#pragma once

#include <string>

#include "report/report.h"
#include "support/terminal.h"

namespace dft::report {

// What comes before the diagnostics.
std::string verdict_text(const Report& report, Style style);

// What comes after them. Unless `everything` is set, each list is cut to its most telling rows, and a comparison takes
// the place of the run's own lists.
std::string details_text(const Report& report, bool everything, Style style);

// Two sentences about the split of time, which the page shows too. The hint is empty unless much is unexplained.
std::string overhead_text(const Report& report);
std::string_view unexplained_hint(const Report& report);

}  // namespace dft::report
