// Passes the records that DFTracer itself writes into the process's trace.
#pragma once

#include <string_view>

namespace dft::guard {

// Takes whole lines, or pieces of gzip members: from 2.3, DFTracer compresses whatever its settings
// say. DFTracer's stream lets one thread call at a time.
void relay(std::string_view bytes);

}  // namespace dft::guard
