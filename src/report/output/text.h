// The report for a terminal.
#pragma once

#include <cstddef>
#include <string>

#include "report/report.h"
#include "support/terminal.h"

namespace dft::report {

// What comes before the diagnostics.
std::string verdict_text(const Report& report, Style style);

// What comes after them. Unless `everything` is set, each list is cut to its most telling rows.
std::string details_text(const Report& report, bool everything, Style style);

}  // namespace dft::report
