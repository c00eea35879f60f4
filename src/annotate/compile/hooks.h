// Gives Fortran procedures their spans, through the hooks that the compiler can call on entry and
// exit.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "annotate/compile/compiler_call.h"
#include "support/diagnostic.h"

namespace dft::annotate {

struct Hooks {
  std::vector<std::string> options;  // for the compiler; none if no procedure gets a span
  std::vector<std::string> sources;  // those with a procedure that does
  std::set<std::filesystem::path> settings_files;
  std::vector<Diagnostic> warnings;
};

// For the Fortran sources of the call. Throws InputError for settings that are not valid.
Hooks hooks_for(const CompilerCall& call);

}  // namespace dft::annotate
