// The annotations of a source tree, for coverage and for the places of findings.
#pragma once

#include <string>
#include <vector>

#include "report/report.h"

namespace dft::report {

// Does nothing if there are no sources. Throws an InputError, and leaves the request as it was, if
// one is missing or holds no C or C++.
void add_sources(const std::vector<std::string>& sources, Request& request);

}  // namespace dft::report
