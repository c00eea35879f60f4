#include "probe/binary/loading.h"

#include <algorithm>
#include <filesystem>
#include <future>

#include "probe/binary/conflicts.h"
#include "probe/binary/symbols.h"
#include "probe/binary/unresolved.h"

namespace dft::probe {
namespace {

std::optional<Diagnostic> needs_library_path(const LoadMap& bare, const LoadMap& actual) {
  if (bare.resolves()) return std::nullopt;
  Words evidence;
  Words flags;
  for (const auto& library : actual.libraries) {
    const auto lacking = [&](const Library& one) {
      return one.name == library.name && one.file.path.empty();
    };
    const auto too_old = [&](const MissingVersion& one) {
      return file_name(one.library) == library.name;
    };
    if (std::none_of(bare.libraries.begin(), bare.libraries.end(), lacking) &&
        std::none_of(bare.missing_versions.begin(), bare.missing_versions.end(), too_old)) {
      continue;
    }
    evidence.push_back(library.file.path + "  (" + actual.chain_to(library.name) + ")");
    const auto rpath =
        "-Wl,-rpath," + std::filesystem::path(library.file.path).parent_path().string();
    if (std::find(flags.begin(), flags.end(), rpath) == flags.end()) flags.push_back(rpath);
    // A program's RUNPATH serves only the libraries that the program itself asks for.
    if (actual.needer_of(library.name) != &actual.root) {
      flags.push_back("-Wl,--push-state,--no-as-needed," + library.file.path + ",--pop-state");
    }
  }
  return Diagnostic{
      DiagnosticId::needs_library_path,
      "the program starts only thanks to LD_LIBRARY_PATH, which a batch job may not have", evidence,
      flags.empty() ? "set the same LD_LIBRARY_PATH in the job" : "link with " + shell_join(flags)};
}

std::optional<Diagnostic> other_core(const LoadMap& actual, const std::string& linked,
                                     Severity severity) {
  const Library* core = actual.core();
  if (core == nullptr || linked.empty() || same_file(core->file.path, linked)) return std::nullopt;
  // A wheel holds copies where a prefix has links.
  if (same_file(std::filesystem::path(core->file.path).parent_path(),
                std::filesystem::path(linked).parent_path()))
    return std::nullopt;
  return Diagnostic{severity,
                    "mixed-installs",
                    "the program is built with one DFTracer and would load another",
                    {"built with  " + linked, "would load  " + core->file.path},
                    "take " + std::filesystem::path(core->file.path).parent_path().string() +
                        " out of LD_LIBRARY_PATH and any rpath, or build with that install"};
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
  Loading loading{ask_loader(file, settings), false, {}};
  const auto bare = asked_bare.valid() ? asked_bare.get() : loading.map;
  loading.resolves_unaided = bare.resolves();
  auto& diagnostics = loading.diagnostics;

  const auto conflicts = find_conflicts(loading.map);
  // In a finished program, another core in LD_LIBRARY_PATH may be just what the user wants.
  const auto swapped = linked_core.empty() && bare.core() != nullptr
                           ? other_core(loading.map, bare.core()->file.path, Severity::warning)
                           : other_core(loading.map, linked_core, Severity::error);
  if (swapped && !has_error(conflicts)) diagnostics.push_back(*swapped);
  if (!has_error(diagnostics)) append(diagnostics, explain_unresolved(loading.map));
  if (loading.map.resolves()) {
    if (auto warning = needs_library_path(bare, loading.map)) diagnostics.push_back(*warning);
  }
  append(diagnostics, conflicts);
  return loading;
}

std::vector<LoadedLibrary> libraries_of_interest(const LoadMap& map) {
  const Words none;
  const Words& core_needs = map.core() != nullptr ? map.core()->file.needed : none;
  std::vector<LoadedLibrary> shown;
  for (const auto& [asked, file] : map.libraries) {
    const auto name = file_name(asked);
    const bool for_core = std::find(core_needs.begin(), core_needs.end(), name) != core_needs.end();
    if (is_dftracer_library(name) || file.defines("PMPI_Init") || file.defines("H5open") ||
        (for_core && (!is_runtime_library(name) || starts_with(name, "libstdc++")))) {
      shown.push_back({name, file.path});
    }
  }
  return shown;
}

}  // namespace dft::probe
