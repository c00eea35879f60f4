// A function of the program's that has one of zlib's names takes the calls with which DFTracer compresses its trace.
#pragma once

#include <optional>

#include "probe/loader.h"
#include "support/diagnostic.h"

namespace dft::probe {

// `preloaded` says that a DFTracer will be loaded even if the map has none.
std::optional<Diagnostic> find_zlib_clash(const LoadMap& map, bool preloaded = false);

}  // namespace dft::probe
