// Libraries that load well and then get in each other's way.
#pragma once

#include "probe/base/evidence.h"
#include "probe/binary/loader.h"

namespace dft::probe {

// Two MPIs, HDF5s, cores or brahmas, and other tools that intercept I/O.
Diagnostics find_conflicts(const LoadMap& map);

}  // namespace dft::probe
