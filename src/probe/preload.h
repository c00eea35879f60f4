// The preload library, which starts a trace before main and ends it at exit, whatever the program itself calls.
#pragma once

#include "probe/install.h"

namespace dft::probe {

struct Preload {
  Words libraries;  // For LD_PRELOAD; empty after an error.
  Diagnostics diagnostics;
};

// From the install of `linked_core`, so that the program keeps one DFTracer. If that is empty, the usual search runs.
Preload find_preload(const LocateOptions& options, const std::string& linked_core);

}  // namespace dft::probe
