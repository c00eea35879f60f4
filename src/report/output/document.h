// The report as a JSON document, whose keys docs/report.md lists, and as a page that draws that
// document with the scripts in src/report/page.
#pragma once

#include <string>
#include <string_view>

#include "report/analysis/report.h"

namespace dft::report {

// Holds everything, with times in nanoseconds.
std::string json_report(const Report& report);

// The page is one file, and needs no network.
std::string html_report(const Report& report);

// The text as a JSON string, with its quotes.
std::string json_string(std::string_view text);

}  // namespace dft::report
