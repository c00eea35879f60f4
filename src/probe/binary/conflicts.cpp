#include "probe/binary/conflicts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "probe/binary/symbols.h"

namespace dft::probe {
namespace {

struct SingleLibrary {
  DiagnosticId id;
  const char* what;
  std::vector<const Library*> (*copies_in)(const LoadMap&);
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
    {DiagnosticId::two_mpi_libraries, "two MPI libraries",
     [](const LoadMap& map) { return map.mpi_libraries(); }},
    {DiagnosticId::two_hdf5_libraries, "two HDF5 libraries",
     [](const LoadMap& map) { return map.hdf5_libraries(); }},
    {DiagnosticId::two_dftracer_cores, "two copies of DFTracer", cores_in},
    {DiagnosticId::two_brahma_libraries, "two copies of brahma, DFTracer's interception library",
     brahmas_in},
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
    diagnostics.push_back({rule.id, fmt::format("the program would load {}", rule.what), evidence});
    // Each core brings its own brahma, so that conflict would say nothing new.
    if (rule.id == DiagnosticId::two_dftracer_cores) break;
  }
  for (const auto& library : map.libraries) {
    if (!intercepts_io(library, map)) continue;
    const bool preloaded = map.needer_of(library.name) == nullptr;
    diagnostics.push_back({DiagnosticId::other_interceptor,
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
