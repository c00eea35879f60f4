// Builds DFTracer and its dependencies with their own CMake projects, adjusted by the files in
// cmake/Build. The result does not depend on where it lies, so it can be proved in one folder and
// then renamed.
#pragma once

#include "probe/install/log.h"
#include "probe/install/wrappers.h"

namespace dft::probe::installer {

struct Recipe {
  Site site;
  std::optional<WrapperSet> mpi;  // Nothing for a library that is left out.
  std::optional<WrapperSet> hdf5;
  std::filesystem::path sources;  // As unpack leaves it.
  std::filesystem::path work;
};

// Throws an InstallError unless there is a CMake that is new enough, and Ninja or make.
void require_build_tools();

void build(const Recipe& recipe, Log& log);

// Copies what programs need out of a finished build. Upstream's own install step would also need
// its debug libraries and its telemetry service, which double the time.
void copy_results(const Recipe& recipe, const std::filesystem::path& prefix);

}  // namespace dft::probe::installer
