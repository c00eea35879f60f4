// Whether a core really traces MPI or HDF5 calls, read from its symbols.
#pragma once

#include "probe/base/evidence.h"

namespace dft::probe {

// `required` holds "mpi", "hdf5" or both. An idle feature that is not required is a warning.
Diagnostics check_features(const ElfFile& core, const Words& required);

// A core that records HDF5 cannot see the calls to an HDF5 that is linked into `file` itself.
Diagnostics find_static_hdf5(const ElfFile& core, const ElfFile& file);

}  // namespace dft::probe
