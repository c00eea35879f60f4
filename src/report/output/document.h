// The report as JSON, and as a page that draws that JSON.
#pragma once

#include <string>
#include <string_view>

#include "report/report.h"

namespace dft::report {

// Everything, with times in nanoseconds.
std::string json_report(const Report& report);

// One file that needs no network.
std::string html_report(const Report& report);

// The text as a JSON string.
std::string json_string(std::string_view text);

}  // namespace dft::report
