// Which of DFTracer's functions a program and its libraries call, as their symbol tables show it.
#pragma once

#include "probe/evidence.h"
#include "probe/loader.h"

namespace dft::probe {

struct Calls {
  bool init = false;
  bool fini = false;
  bool annotations = false;

  bool any() const { return init || fini || annotations; }
  // Otherwise only the preload library can start and end the trace.
  bool starts_and_ends() const { return init && fini; }
};

Calls find_calls(const LoadMap& map);

// A note if the program itself calls openat(): a whole trace may then lack most of its I/O.
std::optional<Diagnostic> find_unseen_files(const ElfFile& program);

// A warning if the program itself calls execl() or execlp(), whose arguments DFTracer does not pass on.
std::optional<Diagnostic> find_garbled_call(const ElfFile& program);

// Calls that are missing, or that reach a function of the program's own.
Diagnostics judge_calls(const LoadMap& map, const Calls& calls);

}  // namespace dft::probe
