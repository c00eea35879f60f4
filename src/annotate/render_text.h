// Results as text for people.
#pragma once

#include "annotate/commands.h"

namespace dft::annotate {

std::string check_summary(const CommandResult& result, const Options& options);
std::string apply_summary(const CommandResult& result, const Options& options);
std::string remove_summary(const CommandResult& result, const Options& options);
std::string list_text(const CommandResult& result, Style style);
std::string rules_text();

}  // namespace dft::annotate
