// Whether a file would load, and load the right things: with an empty environment, and with the
// user's.
#pragma once

#include "probe/base/evidence.h"
#include "probe/binary/loader.h"

namespace dft::probe {

struct Loading {
  LoadMap map;  // Under the user's environment.
  bool resolves_unaided = false;
  Diagnostics diagnostics;
};

// `linked_core` is the library that the file was linked with, where that is known.
Loading examine_loading(const ElfFile& file, const Environment& environment,
                        const std::string& linked_core = {});

struct LoadedLibrary {
  std::string name;
  std::string path;
};

// DFTracer's own libraries, what the core needs besides the system's runtime, and any MPI or HDF5.
std::vector<LoadedLibrary> libraries_of_interest(const LoadMap& map);

}  // namespace dft::probe
