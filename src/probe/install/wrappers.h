// Chooses which of DFTracer's wrappers to compile for an MPI or an HDF5.
//
// DFTracer and brahma, its interception library, put each wrapper under a test such as
//   #if defined(BRAHMA_MPI_IMPL_OPENMPI) &&
//       BRAHMA_MPI_VERSION >= 400106 && BRAHMA_MPI_VERSION < 400200
// For a release outside every range they build without a word, and record nothing. So the
// preprocessor is asked which functions each range wraps, and these are compared with what the
// library exports. Only names are compared: a type that the library lacks shows when brahma is
// compiled, which is the build's first step.
#pragma once

#include <filesystem>
#include <optional>

#include "probe/binary/elf_file.h"
#include "probe/install/survey.h"

namespace dft::probe::installer {

struct WrapperSet {
  std::string family;  // Such as OPENMPI; empty for HDF5.
  Release release;     // What brahma is told that the library is.
  SymbolNames functions;
  SymbolNames absent;  // Those of them that the library lacks.
};

// brahma's number for a release: 400106 for 4.1.6.
int release_number(const Release& release);

// The nearest set whose every function the library has. Failing that, one for the library's own
// series, such as 1.14, whose absent functions the caller must leave out. Null if there is neither.
const WrapperSet* nearest_fit(const std::vector<WrapperSet>& sets, const IoLibrary& library);

// Removes the lines of a brahma header that would intercept these functions.
std::string without_bindings(std::string_view header, const SymbolNames& functions);

struct WrapperChoice {
  std::optional<WrapperSet> wrappers{};
  // Why there are none.
  std::optional<Diagnostic> fault{};
  // Says so if they are another release's.
  Diagnostics notes{};
};

// `sources` is as unpack leaves it. Its brahma is edited if functions have to be left out.
WrapperChoice choose_mpi_wrappers(const Site& site, const std::filesystem::path& sources);
WrapperChoice choose_hdf5_wrappers(const Site& site, const std::filesystem::path& sources);

}  // namespace dft::probe::installer
