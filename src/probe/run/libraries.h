// Finds the files that a run loads into a job: the kit's guard and forwarder, and DFTracer's own
// libraries for programs that are not linked with them.
#pragma once

#include "probe/locate/locate.h"

namespace dft::probe {

struct KitFiles {
  std::string guard;
  std::string forwarder;
};

// Finds those of the kit that this dft-config belongs to. If its path has a space or the like, they
// are named through a link in the user's cache. Throws an InputError if the forwarder is absent.
KitFiles find_kit_files(const std::string& dft_config);

struct Preloads {
  // In the order of loading.
  Words paths{};
  Diagnostics diagnostics{};
  // The sonames of the MPI and HDF5 libraries that they bring.
  Words needs{};
  // The path of that MPI library. Empty if they bring none.
  std::string mpi{};
  // Which of MPI and HDF5 they record.
  Words layers{};
};

// For --preload under the guard: the core and what it cannot find itself, if the install has MPI or
// HDF5 events. The guard records all else without DFTracer, so finding none is an error only if the
// user named one.
Preloads find_core_to_load(const LocateOptions& options);

// For --no-guard: DFTracer's preload library, for LD_PRELOAD. It comes from the install of
// `linked_core`, so that the program keeps one DFTracer. If that is empty, the usual search runs.
Preloads find_preload(const LocateOptions& options, const std::string& linked_core);

}  // namespace dft::probe
