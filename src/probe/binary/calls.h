// Which of DFTracer's functions a program and its libraries call, as their symbol tables show it.
#pragma once

#include "probe/base/evidence.h"
#include "probe/binary/loader.h"

namespace dft::probe {

struct Calls {
  bool init = false;
  bool fini = false;
  bool annotations = false;

  bool any() const { return init || fini || annotations; }
  // Otherwise only the guard or DFTracer's preload library can start and end the trace.
  bool starts_and_ends() const { return init && fini; }
};

Calls find_calls(const LoadMap& map);

// Functions of the program or its libraries that have one of DFTracer's unprefixed names.
Diagnostics find_name_clashes(const LoadMap& map, const Calls& calls);

// Calls that are missing, or that reach a function of the program's own.
Diagnostics judge_calls(const LoadMap& map, const Calls& calls);

}  // namespace dft::probe
