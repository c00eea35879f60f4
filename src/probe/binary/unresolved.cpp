#include "probe/binary/unresolved.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "dftracer/names.h"

namespace dft::probe {
namespace {

// ---- Where the loader looked

bool is_cpu_subfolder(const std::string& folder, const std::string& parent) {
  if (!starts_with(folder, parent + "/")) return false;
  const Words below = split(folder.substr(parent.size()), '/');
  return below.empty() || is_one_of(below.front(), {"glibc-hwcaps", "tls", "haswell", "xeon_phi",
                                                    "avx512_1", "x86_64", "aarch64", "atomics"});
}

// Before each folder, the loader tries its subfolders for CPU features. They only add noise.
Words without_cpu_subfolders(const Words& folders) {
  Words kept;
  for (auto folder = folders.rbegin(); folder != folders.rend(); ++folder) {
    if (kept.empty() || !is_cpu_subfolder(*folder, kept.back())) kept.push_back(*folder);
  }
  return {kept.rbegin(), kept.rend()};
}

// "search path=/a:/b", two tabs, and "(RUNPATH from file ./app)".
SearchStep parse_search_path(const std::string& line) {
  std::string source = after(line, "\t\t(");
  if (!source.empty()) source.pop_back();
  const Words folders = split(between(line, "search path=", "\t\t"), ':');
  return {source, without_cpu_subfolders(folders)};
}

std::vector<Search> trace_searches(const LoadMap& map) {
  if (map.answer.ending == Ending::not_started) return {};
  Command command = map.command;
  Environment environment = command.environment.value_or(Environment());
  environment["LD_DEBUG"] = "libs";
  command.environment = environment;
  return parse_searches(run_captured(command).err);
}

Search search_for(const std::vector<Search>& searches, const std::string& name) {
  const auto found =
      std::find_if(searches.begin(), searches.end(), [&](auto& one) { return one.name == name; });
  return found == searches.end() ? Search() : *found;
}

// ---- A library that is not found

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

std::string with_origin_expanded(const std::string& entry, const ElfFile& file) {
  if (!starts_with(entry, "$ORIGIN")) return entry;
  return std::filesystem::absolute(file.path).parent_path().string() + after(entry, "$ORIGIN");
}

// Explains a missing DFTracer library if the rpath shows that its install was upgraded or removed.
std::optional<Diagnostic> stale_install(const std::string& name, const ElfFile& needer) {
  if (!starts_with(name, dftracer::library_prefix)) return std::nullopt;
  Words gone;
  for (const std::string& written : needer.rpath) {
    const std::string folder = with_origin_expanded(written, needer);
    std::error_code missing;
    for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
      const auto other = entry.path().filename().string();
      if (other == name || !starts_with(other, dftracer::library_prefix) ||
          contains(other, "_dbg")) {
        continue;
      }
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
    if (!step.folders.empty()) {
      evidence.push_back(fmt::format("looked in {} ({})", join(step.folders, ":"), step.source));
    }
  }
  const bool from_dftracer =
      is_dftracer_library(name) || (needer != nullptr && is_dftracer_library(needer->soname));
  Diagnostic missing(DiagnosticId::missing_library, "the loader cannot find " + name, evidence);
  if (from_dftracer && !map.root.is_core()) {
    missing.help =
        "link with the flags of `dft-config --libs`; if those were used, "
        "install DFTracer again or add the library's folder to LD_LIBRARY_PATH";
  }
  return missing;
}

// The loader may map a damaged file without complaint, and crash only later. So the file that each
// search settled on is suspect, and so is every file of the last search.
std::optional<Diagnostic> damaged_library(const LoadMap& map, const std::vector<Search>& searches) {
  for (auto search = searches.rbegin(); search != searches.rend(); ++search) {
    if (search->tried.empty()) continue;
    const Words suspects =
        search == searches.rbegin() ? search->tried : Words{search->tried.back()};
    if (auto fault = unusable_candidate(suspects, map)) return fault;
  }
  return std::nullopt;
}

// ---- A library that is found, but is the wrong release

Diagnostic explain_version(const LoadMap& map, const std::vector<Search>& searches) {
  const auto& first = map.missing_versions.front();
  const auto name = file_name(first.library);
  Words versions;
  for (const auto& one : map.missing_versions) {
    if (one.library == first.library && one.needed_by == first.needed_by) {
      versions.push_back(one.version);
    }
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
  // A third party's library often has undefined symbols that it never uses.
  bool affects_tracing = false;
  bool lacks_interface = false;
  for (const auto& [symbol, needed_by] : map.missing_symbols) {
    const bool in_root = same_file(needed_by, map.root.path);
    // A plug-in takes symbols from its host.
    const bool in_plugin = in_root && map.root.kind == ElfKind::library && !map.root.is_core();
    if (in_plugin && !is_interface(symbol)) continue;
    if (in_root || is_dftracer_library(file_name(needed_by))) affects_tracing = true;
    if (is_interface(symbol)) lacks_interface = true;
    if (evidence.size() < most_shown) {
      evidence.push_back(fmt::format("{}, needed by {}", symbol, needed_by));
    }
  }
  if (evidence.empty()) return {};
  // The file is not linked with DFTracer at all, which the audit reports in its own words.
  if (lacks_interface && map.core() == nullptr) return {};
  for (const auto& library : map.libraries) {
    if (is_dftracer_library(library.name)) evidence.push_back("loads " + library.file.path);
  }
  const Diagnostic diagnostic(
      DiagnosticId::missing_symbol,
      "a library that would be loaded lacks a symbol, so it is not the release that was linked",
      evidence);
  if (affects_tracing || lacks_interface) return {diagnostic};
  return {diagnostic.with_severity(Severity::warning)};
}

}  // namespace

Diagnostics explain_unresolved(const LoadMap& map) {
  if (map.answer.ending == Ending::timed_out) {
    return {timed_out("the loader", map.command, map.answer)};
  }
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
  if (auto fault = damaged_library(map, searches)) return {*fault};
  return {{DiagnosticId::load_failed, "the loader " + map.answer.describe(),
           command_evidence(map.command, map.answer)}};
}

std::vector<Search> parse_searches(std::string_view debug_output) {
  std::vector<Search> searches;
  for (const auto& line : split(debug_output, '\n')) {
    if (contains(line, "\tfind library=")) {
      searches.push_back({between(line, "library=", " ["), {}, {}});
    }
    if (searches.empty()) continue;
    auto& search = searches.back();
    if (contains(line, "\t search path=")) {
      search.steps.push_back(parse_search_path(line));
    } else if (contains(line, "\t search cache=")) {
      search.steps.push_back({"cache", {after(line, "search cache=")}});
    } else if (contains(line, "\t  trying file=")) {
      search.tried.push_back(after(line, "trying file="));
    }
  }
  return searches;
}

}  // namespace dft::probe
