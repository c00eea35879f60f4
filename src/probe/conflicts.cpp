#include "probe/conflicts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "probe/symbols.h"

namespace dft::probe {
namespace {

struct SingleLibrary {
  const char* name;
  const char* what;
  std::vector<const Library*> (*copies_in)(const LoadMap&);
  const char* help;
};

template <typename Test>
std::vector<const Library*> libraries_where(const LoadMap& map, Test test) {
  std::vector<const Library*> found;
  for (const auto& library : map.libraries) {
    if (test(library)) found.push_back(&library);
  }
  return found;
}

std::vector<const Library*> cores_in(const LoadMap& map) {
  return libraries_where(map, [](const Library& one) { return one.file.is_core(); });
}

std::vector<const Library*> brahmas_in(const LoadMap& map) {
  return libraries_where(map, [](const Library& one) {
    return starts_with(file_name(one.name), "libbrahma") && one.file.loadable();
  });
}

constexpr std::array<SingleLibrary, 4> single_libraries{{
    {"two-mpi-libraries", "two MPI libraries",
     [](const LoadMap& map) { return map.mpi_libraries(); },
     "build with the compiler wrapper of the MPI that DFTracer needs (such as mpicc.openmpi or "
     "mpicc.mpich), or get a "
     "DFTracer for your MPI with dft-probe install --cc WRAPPER"},
    {"two-hdf5-libraries", "two HDF5 libraries",
     [](const LoadMap& map) { return map.hdf5_libraries(); },
     "link the HDF5 that DFTracer needs, or get a DFTracer for yours with dft-probe install"},
    {"two-dftracer-cores", "two copies of DFTracer", cores_in,
     "build every part, and take any preloaded library, from one install, with the flags of "
     "`dft-config --libs`"},
    {"two-brahma-libraries", "two copies of brahma, DFTracer's interception library", brahmas_in,
     "take -lbrahma and -lcpp-logger off the link line: `dft-config --libs` adds them where they "
     "are needed"},
}};

bool intercepts_io(const Library& library, const LoadMap& map) {
  const auto name = file_name(library.name);
  if (is_dftracer_library(name)) return false;
  if (starts_with(name, "libdarshan") || starts_with(name, "librecorder")) return true;
  // The C library and the sanitizers define these too, but they are linked.
  const auto& defined = library.file.defined;
  return map.needer_of(library.name) == nullptr &&
         std::any_of(defined.begin(), defined.end(), is_file_function);
}

}  // namespace

Diagnostics find_conflicts(const LoadMap& map) {
  Diagnostics diagnostics;
  for (const auto& rule : single_libraries) {
    Words evidence;
    for (const Library* library : rule.copies_in(map)) {
      evidence.push_back(fmt::format("{}  ({})", library->file.path, map.chain_to(library->name)));
    }
    if (evidence.size() < 2) continue;
    diagnostics.push_back({Severity::error, rule.name,
                           fmt::format("the program would load {}", rule.what), evidence,
                           rule.help});
    if (std::string_view(rule.name) == "two-dftracer-cores") break;  // Each brings its brahma.
  }
  for (const auto& library : map.libraries) {
    if (!intercepts_io(library, map)) continue;
    const bool preloaded = map.needer_of(library.name) == nullptr;
    diagnostics.push_back({Severity::warning,
                           "other-interceptor",
                           file_name(library.name) +
                               " also intercepts I/O, which without the guard can crash "
                               "DFTracer or hide calls from it",
                           {map.chain_to(library.name)},
                           preloaded ? "take it out of LD_PRELOAD"
                                     : "link without it (often `module unload darshan`)"});
  }
  return diagnostics;
}

}  // namespace dft::probe
