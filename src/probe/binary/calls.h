// Finds which of DFTracer's functions a program and its libraries call, from their dynamic symbols.
// That shows whether a call is anywhere in the code, and not whether every run reaches it.
#pragma once

#include "probe/binary/loader.h"

namespace dft::probe {

struct TracerCalls {
  bool init = false;
  bool fini = false;
  bool annotations = false;

  bool any() const { return init || fini || annotations; }
  // Otherwise only the guard or DFTracer's preload library can start and end the trace.
  bool starts_and_ends() const { return init && fini; }
};

TracerCalls find_calls(const LoadMap& map);

// Reports functions of the program or its libraries that have one of DFTracer's unprefixed names.
Diagnostics find_name_clashes(const LoadMap& map, const TracerCalls& calls);

// Reports a missing INIT or FINI, or else the name clashes.
Diagnostics judge_calls(const LoadMap& map, const TracerCalls& calls);

// Warns of calls that should be in the trace and will not be: those of an HDF5 that is part of the
// program, and those of Fortran procedures whose names have been stripped.
Diagnostics find_untraceable_calls(const LoadMap& map);

}  // namespace dft::probe
