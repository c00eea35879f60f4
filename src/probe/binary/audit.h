// dft-probe binary: what a finished program or shared library would do, found without running it.
#pragma once

#include "probe/binary/calls.h"
#include "probe/binary/loading.h"

namespace dft::probe {

struct Audit {
  std::string file;
  bool is_program = false;
  bool declined = false;  // The loader was not asked, since that could have run the file's code.
  bool resolves = false;
  bool resolves_unaided = false;  // With an empty environment.
  std::string core;               // The one that would load; empty if none.
  Calls calls;
  std::vector<LoadedLibrary> libraries;
  Diagnostics diagnostics;

  bool ok() const { return !has_error(diagnostics); }
};

// Throws an InputError for a file that is not a whole ELF program or shared library.
Audit audit_binary(const std::string& path, const Environment& environment = current_environment());

}  // namespace dft::probe
