// Proves an install: a small program writes one file through MPI-IO and one through HDF5, and its
// trace must show both.
#pragma once

#include "probe/install/recipe.h"
#include "probe/locate/locate.h"

namespace dft::probe::installer {

// Runs the program without DFTracer, so that a machine that cannot run it is known before the
// build.
void rehearse(const Recipe& recipe, const Words& launcher, Log& log);

// Returns the names of the events that it found. Both throw an InstallError on failure.
Words prove(const Recipe& recipe, const Install& install, const Words& launcher, Log& log);

}  // namespace dft::probe::installer
