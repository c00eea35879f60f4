// Results as documents for programs.
#pragma once

#include "annotate/commands.h"

namespace dft::annotate {

// `command` is check, list, apply or remove.
std::string result_json(std::string_view command, const CommandResult& result);

// SARIF 2.1.0, as code-scanning services take it.
std::string result_sarif(const CommandResult& result);

// For a run that stopped before it checked anything.
std::string failure_sarif(const Diagnostic& failure);

}  // namespace dft::annotate
