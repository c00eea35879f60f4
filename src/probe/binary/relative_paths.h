// Places in a file from which the loader would take libraries out of the working directory.
#pragma once

#include "probe/base/evidence.h"
#include "probe/binary/elf_file.h"

namespace dft::probe {

// Names each empty or relative entry of the RPATH or RUNPATH, and each library that is asked for by
// a relative path.
Diagnostics find_relative_paths(const ElfFile& file);

}  // namespace dft::probe
