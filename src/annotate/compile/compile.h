// `dft-cc --annotate`: compiles annotated copies in such a way that every output still names the
// originals, and that whatever compiles without annotations compiles with them too.
//
// If the copies do not compile, the original is tried, then the copies without warnings, and then
// the copies with the original headers. The last resort is the original, with a warning.
#pragma once

#include <vector>

#include "annotate/compile/compiler_call.h"
#include "support/diagnostic.h"

namespace dft::annotate {

// Runs the compiler on our own streams, and returns its status. Each source that is left
// unannotated has a warning.
int compile_annotated(const CompilerCall& call, std::vector<Diagnostic>& diagnostics);

}  // namespace dft::annotate
