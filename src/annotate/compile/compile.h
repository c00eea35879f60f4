// `dft-cc --annotate`: compiles annotated copies in such a way that every output still names the originals.
#pragma once

#include <string>
#include <vector>

#include "support/diagnostic.h"

namespace dft::annotate {

// Runs the compiler on our own streams, and returns its status.
int compile_annotated(std::vector<std::string> command, std::vector<Diagnostic>& diagnostics);

}  // namespace dft::annotate
