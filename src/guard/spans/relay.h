// Passes the records that DFTracer itself writes into the process's trace.
//
// DFTracer escapes nothing, and formats numbers in the program's locale, so its lines need not be JSON. Each is taken
// apart by the fixed order of its fields, and written again.
#pragma once

#include <string_view>

namespace dft::guard {

// Takes whole lines.
void relay(std::string_view lines);

}  // namespace dft::guard
