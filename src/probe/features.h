// Whether an install really traces MPI or HDF5 calls. Its configuration header can say so when it does not.
#pragma once

#include "probe/install.h"

namespace dft::probe {

// `required` holds "mpi", "hdf5" or both. An idle feature that is not required is a warning.
Diagnostics check_features(const Install& install, const ElfFile& core, const Words& required);

}  // namespace dft::probe
