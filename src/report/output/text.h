// The report for a terminal. It is in two parts, so that the diagnostics can stand between them.
#pragma once

#include <string>

#include "report/analysis/report.h"
#include "report/output/text_writer.h"
#include "support/terminal.h"

namespace dft::report {

std::string verdict_text(const Report& report, Style style);

// For one screen, each list is cut to its most important rows, and a comparison takes the place of
// the run's own lists.
std::string details_text(const Report& report, Length length, Style style);

}  // namespace dft::report
