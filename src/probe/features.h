// Whether a core really traces MPI or HDF5 calls, read from its symbols.
#pragma once

#include "probe/evidence.h"

namespace dft::probe {

// `required` holds "mpi", "hdf5" or both. An idle feature that is not required is a warning.
Diagnostics check_features(const ElfFile& core, const Words& required);

}  // namespace dft::probe
