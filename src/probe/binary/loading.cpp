#include "probe/binary/loading.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <future>

#include "probe/binary/unresolved.h"

namespace dft::probe {
namespace {

std::string folder_of(const std::string& path) {
  return std::filesystem::path(path).parent_path().string();
}

std::string path_and_chain(const Library& library, const LoadMap& map) {
  return fmt::format("{}  ({})", library.file.path, map.chain_to(library.name));
}

// ---- Libraries that load well, and then get in each other's way

template <typename Test>
std::vector<const Library*> libraries_where(const LoadMap& map, Test test) {
  std::vector<const Library*> found;
  for (const auto& library : map.libraries) {
    if (test(library)) found.push_back(&library);
  }
  return found;
}

// Reports a kind of library that a process can have only one of, if there are several.
Diagnostics find_duplicates(DiagnosticId id, const char* what,
                            const std::vector<const Library*>& copies, const LoadMap& map) {
  if (copies.size() < 2) return {};
  Words evidence;
  for (const Library* library : copies) evidence.push_back(path_and_chain(*library, map));
  return {Diagnostic(id, fmt::format("the program would load {}", what), evidence)};
}

Diagnostics find_duplicate_tracers(const LoadMap& map) {
  const auto cores = libraries_where(map, [](const Library& one) { return one.file.is_core(); });
  // Each core brings its own brahma, so two of those would say nothing new.
  if (cores.size() > 1) {
    return find_duplicates(DiagnosticId::two_dftracer_cores, "two copies of DFTracer", cores, map);
  }
  const auto brahmas = libraries_where(map, [](const Library& one) {
    return starts_with(file_name(one.name), "libbrahma") && one.file.loadable();
  });
  return find_duplicates(DiagnosticId::two_brahma_libraries,
                         "two copies of brahma, DFTracer's interception library", brahmas, map);
}

bool intercepts_io(const Library& library, const LoadMap& map) {
  const auto name = file_name(library.name);
  if (is_dftracer_library(name)) return false;
  if (starts_with(name, "libdarshan") || starts_with(name, "librecorder")) return true;
  // The C library and the sanitizers define these too, but they are linked.
  const auto& defined = library.file.defined;
  return map.needer_of(library.name) == nullptr &&
         std::any_of(defined.begin(), defined.end(), is_file_function);
}

Diagnostic other_interceptor(const Library& library, const LoadMap& map) {
  Diagnostic warning(
      DiagnosticId::other_interceptor,
      file_name(library.name) +
          " also intercepts I/O, which without the guard can crash DFTracer or hide calls from it",
      {map.chain_to(library.name)});
  const bool is_preloaded = map.needer_of(library.name) == nullptr;
  if (is_preloaded) warning.help = "take it out of LD_PRELOAD";
  return warning;
}

Diagnostics find_conflicts(const LoadMap& map) {
  Diagnostics conflicts = find_duplicates(DiagnosticId::two_mpi_libraries, "two MPI libraries",
                                          map.mpi_libraries(), map);
  append(conflicts, find_duplicates(DiagnosticId::two_hdf5_libraries, "two HDF5 libraries",
                                    map.hdf5_libraries(), map));
  append(conflicts, find_duplicate_tracers(map));
  for (const Library& library : map.libraries) {
    if (intercepts_io(library, map)) conflicts.push_back(other_interceptor(library, map));
  }
  return conflicts;
}

// ---- What the user's environment changes

bool is_missing_or_too_old(const std::string& name, const LoadMap& map) {
  const auto is_missing = [&](const Library& one) {
    return one.name == name && one.file.path.empty();
  };
  const auto is_too_old = [&](const MissingVersion& one) { return file_name(one.library) == name; };
  return std::any_of(map.libraries.begin(), map.libraries.end(), is_missing) ||
         std::any_of(map.missing_versions.begin(), map.missing_versions.end(), is_too_old);
}

// For a file that resolves only in `actual`. The help gives the flags that make it independent.
Diagnostic needs_library_path(const LoadMap& bare, const LoadMap& actual) {
  Diagnostic warning(
      DiagnosticId::needs_library_path,
      "the program starts only thanks to LD_LIBRARY_PATH, which a batch job may not have");
  Words flags;
  for (const Library& library : actual.libraries) {
    if (!is_missing_or_too_old(library.name, bare)) continue;
    warning.evidence.push_back(path_and_chain(library, actual));
    add_once(flags, "-Wl,-rpath," + folder_of(library.file.path));
    // A program's RUNPATH serves only the libraries that the program itself asks for.
    if (actual.needer_of(library.name) != &actual.root) {
      flags.push_back("-Wl,--push-state,--no-as-needed," + library.file.path + ",--pop-state");
    }
  }
  if (!flags.empty()) warning.help = "link with " + shell_join(flags);
  return warning;
}

Diagnostics find_other_core(const LoadMap& actual, const std::string& linked) {
  const Library* core = actual.core();
  if (core == nullptr || same_file(core->file.path, linked)) return {};
  // A wheel holds copies of a library where a prefix has links to it.
  const std::string folder = folder_of(core->file.path);
  if (same_file(folder, folder_of(linked))) return {};
  return {Diagnostic(
      DiagnosticId::mixed_installs, "the program is built with one DFTracer and would load another",
      {"built with  " + linked, "would load  " + core->file.path},
      fmt::format("take {} out of LD_LIBRARY_PATH and any rpath, or build with that install",
                  folder))};
}

Diagnostics find_swapped_core(const LoadMap& bare, const LoadMap& actual,
                              const std::string& linked_core) {
  if (!linked_core.empty()) return find_other_core(actual, linked_core);
  if (bare.core() == nullptr) return {};
  // In a finished program, another core in LD_LIBRARY_PATH may be just what the user wants.
  Diagnostics swapped = find_other_core(actual, bare.core()->file.path);
  for (Diagnostic& diagnostic : swapped) diagnostic.severity = Severity::warning;
  return swapped;
}

}  // namespace

Loading examine_loading(const ElfFile& file, const Environment& environment,
                        const std::string& linked_core) {
  const auto settings = loader_settings(environment);
  std::future<LoadMap> asked_bare;
  if (!settings.empty()) {
    asked_bare = std::async(std::launch::async,
                            [&] { return ask_loader(file, {}, Binding::libraries_only); });
  }
  Loading loading;
  loading.map = ask_loader(file, settings);
  const LoadMap& actual = loading.map;
  const LoadMap bare = asked_bare.valid() ? asked_bare.get() : actual;
  loading.resolves_unaided = bare.resolves();

  // Each fault can cause those that are looked for after it, and only the cause is reported.
  const Diagnostics conflicts = find_conflicts(actual);
  Diagnostics& diagnostics = loading.diagnostics;
  if (!has_error(conflicts)) diagnostics = find_swapped_core(bare, actual, linked_core);
  if (!has_error(diagnostics)) append(diagnostics, explain_unresolved(actual));
  if (actual.resolves() && !bare.resolves()) {
    diagnostics.push_back(needs_library_path(bare, actual));
  }
  append(diagnostics, conflicts);
  return loading;
}

std::vector<LibraryPlace> libraries_of_interest(const LoadMap& map) {
  const Library* core = map.core();
  std::vector<LibraryPlace> shown;
  for (const auto& [asked, file] : map.libraries) {
    const std::string name = file_name(asked);
    const bool is_mpi_or_hdf5 = file.defines("PMPI_Init") || file.defines("H5open");
    const bool serves_core = core != nullptr && has_word(core->file.needed, name);
    // Of the runtime, only libstdc++ often comes from an unexpected place.
    const bool is_routine = is_runtime_library(name) && !starts_with(name, "libstdc++");
    if (is_dftracer_library(name) || is_mpi_or_hdf5 || (serves_core && !is_routine)) {
      shown.push_back({name, file.path});
    }
  }
  return shown;
}

}  // namespace dft::probe
