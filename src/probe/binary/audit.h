// dft-probe binary: finds what a finished program or shared library would do, without running it.
// It asks whether the file is linked with DFTracer, whether it loads, and what it calls.
#pragma once

#include <string>
#include <vector>

#include "probe/binary/calls.h"
#include "probe/binary/loading.h"

namespace dft::probe {

struct Audit {
  std::string file;
  bool is_program = false;
  // The loader was not asked, since that could have run the file's code.
  bool declined = false;
  bool resolves = false;
  // Whether it resolves with an empty environment.
  bool resolves_unaided = false;
  // The core that would load. Empty if there is none.
  std::string core;
  TracerCalls calls;
  std::vector<LibraryPlace> libraries;
  // Link, load and calls.
  std::vector<StageResult> stages;
  Diagnostics diagnostics;
};

// Throws an InputError for a file that is not a whole ELF program or shared library.
Audit audit_binary(const std::string& path, const Environment& environment = current_environment());

}  // namespace dft::probe
