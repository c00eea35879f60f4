// Renders the results of dft-annotate as documents for programs.
#pragma once

#include "annotate/commands.h"

namespace dft::annotate {

// The document that --json prints.
std::string result_json(Subcommand subcommand, const CommandResult& result);

// The result of `check` in SARIF 2.1.0, which code-scanning services take.
std::string result_sarif(const CommandResult& result);

// The SARIF document for a run that stopped before it checked anything.
std::string failure_sarif(const Diagnostic& failure);

}  // namespace dft::annotate
