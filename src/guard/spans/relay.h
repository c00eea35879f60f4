// Passes the records that DFTracer itself writes into the process's trace.
#pragma once

#include <string_view>

namespace dft::guard {

// Takes whole lines.
void relay(std::string_view lines);

}  // namespace dft::guard
