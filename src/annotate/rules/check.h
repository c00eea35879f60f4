// Runs every rule on a project's target files.
#pragma once

#include <vector>

#include "annotate/rules/rule.h"

namespace dft::annotate {

// By file and position, without those that a comment or the settings silence.
std::vector<Violation> find_faults(const Project& project, const Settings& settings);

// With the source line as its evidence.
Diagnostic to_diagnostic(const Violation& violation);

}  // namespace dft::annotate
