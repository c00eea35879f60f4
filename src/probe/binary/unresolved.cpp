#include "probe/binary/unresolved.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "probe/binary/loader_search.h"
#include "probe/binary/symbols.h"

namespace dft::probe {
namespace {

Search search_for(const std::vector<Search>& searches, const std::string& name) {
  const auto found =
      std::find_if(searches.begin(), searches.end(), [&](auto& one) { return one.name == name; });
  return found == searches.end() ? Search() : *found;
}

// The loader passes over another machine's library in silence, and stops or crashes at a damaged
// one.
std::optional<Diagnostic> unusable_candidate(const Words& tried, const LoadMap& map) {
  for (const auto& path : tried) {
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored)) continue;
    if (auto fault = unusable_library(read_elf(path), map.root.machine)) return fault;
  }
  return std::nullopt;
}

// A DFTracer library that the file's rpath once led to.
std::optional<Diagnostic> stale_install(const std::string& name, const ElfFile& needer) {
  if (!starts_with(name, "libdftracer")) return std::nullopt;
  Words gone;
  for (auto folder : needer.rpath) {
    const auto written = folder;
    if (starts_with(folder, "$ORIGIN"))
      folder.replace(0, 7, std::filesystem::absolute(needer.path).parent_path());
    std::error_code missing;
    for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
      const auto other = entry.path().filename().string();
      if (other == name || !starts_with(other, "libdftracer") || contains(other, "_dbg")) continue;
      if (!read_elf(entry.path()).is_core()) continue;
      return Diagnostic{
          DiagnosticId::stale_install,
          "the DFTracer that this was linked with has been replaced by another release",
          {"needs  " + name, "finds  " + entry.path().string()},
          "build the program again, from a clean build folder"};
    }
    if (missing) gone.push_back("rpath  " + written + " does not exist");
  }
  if (gone.empty()) return std::nullopt;
  gone.insert(gone.begin(), "needs  " + name);
  return Diagnostic{DiagnosticId::stale_install, "the DFTracer that this was linked with is gone",
                    gone, "install the same release in the same place, or build the program again"};
}

Diagnostic explain_missing(const std::string& name, const LoadMap& map, const Search& search) {
  if (auto fault = unusable_candidate(search.tried, map)) {
    fault->evidence.push_back(map.chain_to(name));
    return *fault;
  }
  const ElfFile* needer = map.needer_of(name);
  if (needer != nullptr) {
    if (auto stale = stale_install(name, *needer)) return *stale;
  }
  Words evidence{map.chain_to(name)};
  // The loader leaves out folders that it already knows to be missing, so the file's own list is
  // given too.
  if (needer != nullptr) {
    evidence.push_back(
        file_name(needer->path) +
        (needer->rpath.empty() ? " has no rpath" : " has the rpath " + join(needer->rpath, ":")));
  }
  for (const auto& step : search.steps) {
    if (!step.folders.empty())
      evidence.push_back(fmt::format("looked in {} ({})", join(step.folders, ":"), step.source));
  }
  const bool from_dftracer =
      is_dftracer_library(name) || (needer != nullptr && is_dftracer_library(needer->soname));
  const bool flags_may_help = from_dftracer && !map.root.is_core();
  return {DiagnosticId::missing_library, "the loader cannot find " + name, evidence,
          flags_may_help
              ? "link with the flags of `dft-config --libs`; if those were used, install DFTracer "
                "again or "
                "add the library's folder to LD_LIBRARY_PATH"
              : "install it, or add its folder to LD_LIBRARY_PATH (often with `module load`)"};
}

Diagnostic explain_version(const LoadMap& map, const std::vector<Search>& searches) {
  const auto& first = map.missing_versions.front();
  const auto name = file_name(first.library);
  Words versions;
  for (const auto& one : map.missing_versions) {
    if (one.library == first.library && one.needed_by == first.needed_by)
      versions.push_back(one.version);
  }
  const auto steps = search_for(searches, name).steps;
  const auto source = steps.empty() ? "cache" : steps.back().source;
  const bool from_system = source == "cache" || source == "system search path";
  const auto folder = std::filesystem::path(first.library).parent_path().string();
  std::string help =
      "put the folder of a newer " + name + " first in LD_LIBRARY_PATH (often `module load gcc`)";
  if (source == "LD_LIBRARY_PATH") {
    help = "take " + folder + " out of LD_LIBRARY_PATH";
  } else if (!from_system) {
    help = "link without " + folder + " in the rpath";
  } else if (starts_with(first.version, "GLIBC_")) {
    help = "use a " + file_name(first.needed_by) +
           " built on this system, or a wheel: glibc cannot be swapped";
  }
  return {DiagnosticId::library_too_old,
          fmt::format("{} is too old for {}", name, file_name(first.needed_by)),
          {fmt::format("{} needs {}", first.needed_by, join(versions, ", ")),
           fmt::format("picked {} ({})", first.library,
                       from_system ? "the system's copy" : "through " + source)},
          help};
}

Diagnostics explain_symbols(const LoadMap& map) {
  constexpr std::size_t most_shown = 5;
  Words evidence;
  bool ours = false;
  bool interface = false;
  for (const auto& [symbol, needed_by] : map.missing_symbols) {
    const bool in_root = same_file(needed_by, map.root.path);
    // A plug-in takes symbols from its host.
    if (in_root && map.root.kind == ElfKind::library && !map.root.is_core() &&
        !is_interface(symbol))
      continue;
    ours = ours || in_root || is_dftracer_library(file_name(needed_by));
    interface = interface || is_interface(symbol);
    if (evidence.size() < most_shown)
      evidence.push_back(fmt::format("{}, needed by {}", symbol, needed_by));
  }
  if (evidence.empty() || (interface && map.core() == nullptr))
    return {};  // The latter is "not linked".
  for (const auto& library : map.libraries) {
    if (is_dftracer_library(library.name)) evidence.push_back("loads " + library.file.path);
  }
  const Diagnostic diagnostic(
      DiagnosticId::missing_symbol,
      "a library that would be loaded lacks a symbol, so it is not the release that was linked",
      evidence);
  return {diagnostic.with_severity(ours || interface ? Severity::error : Severity::warning)};
}

}  // namespace

Diagnostics explain_unresolved(const LoadMap& map) {
  if (map.answer.ending == Ending::timed_out)
    return {timed_out("the loader", map.command, map.answer)};
  for (const auto& library : map.libraries) {
    if (library.file.kind != ElfKind::cut) continue;
    if (auto fault = unusable_library(library.file, map.root.machine)) return {*fault};
  }
  if (map.resolves()) return explain_symbols(map);

  const auto searches = trace_searches(map);
  Diagnostics diagnostics;
  for (const auto& library : map.libraries) {
    if (!library.file.path.empty()) continue;
    diagnostics.push_back(explain_missing(library.name, map, search_for(searches, library.name)));
  }
  if (!diagnostics.empty()) return diagnostics;
  if (!map.missing_versions.empty()) return {explain_version(map, searches)};
  // A damaged file may be mapped without complaint, and crash the loader later.
  for (auto search = searches.rbegin(); search != searches.rend(); ++search) {
    if (search->tried.empty()) continue;
    if (auto fault = unusable_candidate(
            search == searches.rbegin() ? search->tried : Words{search->tried.back()}, map))
      return {*fault};
  }
  return {{DiagnosticId::load_failed, "the loader " + map.answer.describe(),
           command_evidence(map.command, map.answer)}};
}

}  // namespace dft::probe
