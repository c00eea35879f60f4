// Judges whether a file would load, and load the right libraries. The loader is asked twice: with
// the user's environment, and with an empty one, as a batch job may have.
#pragma once

#include <string>
#include <vector>

#include "probe/binary/loader.h"

namespace dft::probe {

struct Loading {
  // Under the user's environment.
  LoadMap map;
  // Whether it also resolves with an empty environment.
  bool resolves_unaided = false;
  Diagnostics diagnostics;
};

// `linked_core` is the library that the file was linked with, where that is known.
Loading examine_loading(const ElfFile& file, const Environment& environment,
                        const std::string& linked_core = {});

struct LibraryPlace {
  std::string name;
  std::string path;
};

// DFTracer's own libraries, what the core needs besides the system's runtime, and any MPI or HDF5.
std::vector<LibraryPlace> libraries_of_interest(const LoadMap& map);

}  // namespace dft::probe
