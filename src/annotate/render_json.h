// Results as documents for programs.
#pragma once

#include "annotate/commands.h"

namespace dft::annotate {

// `command` is check, list, apply or remove.
std::string outcome_json(std::string_view command, const Outcome& outcome);

// SARIF 2.1.0, as code-scanning services take it.
std::string outcome_sarif(const Outcome& outcome);

// For a run that stopped before it checked anything.
std::string failure_sarif(const Diagnostic& failure);

}  // namespace dft::annotate
