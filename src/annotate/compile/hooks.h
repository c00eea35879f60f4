// Gives Fortran procedures their spans, through the hooks that the compiler can call on entry and
// exit. The source is not changed: this only works out the compiler's options.
//
// The hooks are switched on for the whole compile, and off again by name for each procedure that is
// not selected. Where that cannot be done, a mark in the object tells the guard to ignore an
// excluded procedure (see dftracer/hook_marks.h), and a merely short one keeps its span.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "annotate/compile/compiler_call.h"
#include "support/diagnostic.h"

namespace dft::annotate {

struct Hooks {
  // The compiler's options. There are none if no procedure gets a span.
  std::vector<std::string> options;
  // The sources in which a procedure gets a span.
  std::vector<std::string> sources;
  std::set<std::filesystem::path> settings_files;
  std::vector<Diagnostic> warnings;
};

// For the Fortran sources of the call. Throws InputError for settings that are not valid.
Hooks hooks_for(const CompilerCall& call);

}  // namespace dft::annotate
