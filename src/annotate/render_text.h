// Renders the results of dft-annotate as text for people.
#pragma once

#include "annotate/commands.h"

namespace dft::annotate {

// The lines that follow the diagnostics. `list` has none, because its table ends with the counts.
std::string summary_text(Subcommand subcommand, const CommandResult& result,
                         const Options& options);

// The table of functions that `list` prints.
std::string list_text(const CommandResult& result, Style style);

// The table that `rules` prints.
std::string rules_text();

}  // namespace dft::annotate
