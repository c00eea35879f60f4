#include "probe/features.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>

namespace dft::probe {
namespace {

struct Feature {
  const char* name;
  const char* title;
  const char* wrapped;  // brahma compiles a wrapper only for the library releases that it knows.
};

constexpr std::array<Feature, 2> known_features{{{"mpi", "MPI", "MPI_File_open"}, {"hdf5", "HDF5", "H5Fopen"}}};

Words brahma_settings(const Install& install, const Feature& feature) {
  const auto path = install.includedir + "/brahma/brahma_config.hpp";
  std::ifstream header(path);
  Words evidence;
  for (std::string line; std::getline(header, line);) {
    if (!starts_with(line, fmt::format("#define BRAHMA_{}_", feature.title))) continue;
    evidence.push_back(fmt::format("{}: {}", path, between(line, "#define ")));
  }
  return evidence;
}

}  // namespace

Diagnostics check_features(const Install& install, const ElfFile& core, const Words& required) {
  Diagnostics diagnostics;
  for (const auto& feature : known_features) {
    const bool wanted = std::count(required.begin(), required.end(), feature.name) != 0;
    const bool built = std::count(install.features.begin(), install.features.end(), feature.name) != 0;
    const bool wraps = std::any_of(core.defined.begin(), core.defined.end(),
                                   [&](const auto& symbol) { return contains(symbol, feature.wrapped); });
    if (wanted && !built) {
      diagnostics.push_back(
          {Severity::error,
           "feature-missing",
           fmt::format("this DFTracer was built without {}", feature.title),
           {install.core},
           fmt::format("build DFTracer from source with -DDFTRACER_ENABLE_{}=ON (no wheel has it), and name that "
                       "prefix with --root",
                       feature.title)});
    } else if (built && !wraps && core.has_symbols) {
      Words evidence{fmt::format("{} has no wrapper for {}", install.core, feature.wrapped)};
      append(evidence, brahma_settings(install, feature));
      diagnostics.push_back(
          {wanted ? Severity::error : Severity::warning, "feature-not-intercepted",
           fmt::format("this DFTracer was built with {0}, but would record no {0} call", feature.title), evidence,
           fmt::format("build brahma and DFTracer with an {} release that brahma supports{}", feature.title,
                       &feature == known_features.data() ? " (brahma 1.1: Open MPI 4.1.6+ or 5.0.6+, MPICH 3.4.3+ or "
                                                           "4.2.3+, each within its series)"
                                                         : "")});
    }
  }
  return diagnostics;
}

}  // namespace dft::probe
