#include "probe/run/libraries.h"

#include <fmt/format.h>

#include "probe/base/settings.h"
#include "probe/binary/loader.h"
#include "probe/run/delivery.h"
#include "support/kit.h"

namespace dft::probe {
namespace {

namespace fs = std::filesystem;

// The characters at which each reader splits its list of libraries.
constexpr const char* loader_separators = " :";
constexpr const char* guard_separators = ":";

Preloads refused(const Diagnostic& fault) { return {{}, {fault}}; }

// A core lies in PREFIX/lib, PREFIX/lib/TRIPLET or SITE-PACKAGES/dftracer.libs.
std::string root_of_core(const std::string& core) {
  const auto folder = fs::canonical(fs::path(core).parent_path());
  const bool is_multiarch = contains(folder.filename().string(), "-linux-");
  const fs::path libraries = is_multiarch ? folder.parent_path() : folder;
  return libraries.parent_path().string();
}

// LD_PRELOAD is split at spaces and colons, with no way to escape one. A link to the folder keeps
// $ORIGIN working, and it is kept in the home folder's cache because the ranks must see it, perhaps
// in a job that starts much later. The path stays as it is if no such link can be made.
std::string plain_path_to(const std::string& file) {
  const auto cache = kit_cache_folder();
  if (is_plain_path(file) || !cache || !is_plain_path(cache->string())) return file;
  const auto folder = fs::path(file).parent_path();
  const auto link = *cache / "preload" / fmt::format("{:x}", fs::hash_value(folder));
  std::error_code checked_below;
  fs::create_directories(link.parent_path(), checked_below);
  fs::create_directory_symlink(folder, link, checked_below);
  const auto path = (link / file_name(file)).string();
  return same_file(path, file) ? path : file;
}

// The loader would only print a line about a bad library, and run the program untraced.
Preloads checked(Preloads libraries, const char* separators) {
  for (auto& library : libraries.paths) {
    if (auto fault = unusable_library(read_elf(library), own_program().machine)) {
      return refused(*fault);
    }
    library = plain_path_to(library);
    if (library.find_first_of(separators) == std::string::npos) continue;
    return refused({DiagnosticId::unusable_path,
                    "a list of libraries cannot carry the space or colon in " + library,
                    {},
                    "set XDG_CACHE_HOME to a folder with a plain name that you may write"});
  }
  return libraries;
}

// The guard opens these one at a time, so each must follow all that it uses. That takes care only
// where the core cannot find its own libraries: brahma uses some, such as libmpi_cxx, that only the
// core names.
Words in_loading_order(const Install& install, const LoadMap& map) {
  Words paths;
  if (!install.forced.empty()) {
    const ElfFile& core = map.root;
    for (const Library& library : map.libraries) {
      const bool named = has_word(core.needed, library.name);
      if (named && library.file.loadable() && !is_runtime_library(library.name)) {
        paths.push_back(library.file.path);
      }
    }
  }
  paths.insert(paths.end(), install.forced.rbegin(), install.forced.rend());
  paths.push_back(install.core);
  return paths;
}

Preloads libraries_to_preload(LocateOptions options, const std::string& linked_core) {
  if (!linked_core.empty()) {
    options.root = root_of_core(linked_core);
    options.python.clear();
    // The program already brings what the preload library needs.
    if (auto library = locate_preload(options); !library.empty()) return {{library}, {}};
  }
  const auto location = locate_libraries(options);
  if (!location.install) return {{}, location.diagnostics};
  const auto& install = *location.install;
  if (install.preload.empty()) {
    return refused(
        {DiagnosticId::preload_missing, install.prefix + " has no libdftracer_preload.so"});
  }
  // The preload library of a moved prefix cannot find its core either.
  Words libraries{install.preload, install.core};
  append(libraries, install.forced);
  return {libraries, {}};
}

}  // namespace

KitFiles find_kit_files(const std::string& dft_config) {
  const auto folder = fs::path(dft_config).parent_path().parent_path() / "lib/dftracer-kit";
  const auto forwarder = (folder / "dft-forward").string();
  if (!find_program(forwarder)) {
    throw InputError(DiagnosticId::kit_incomplete, "part of the kit is missing: " + forwarder);
  }
  return {plain_path_to((folder / "libdft-guard.so").string()), plain_path_to(forwarder)};
}

Preloads find_core_to_load(const LocateOptions& options) {
  const auto location = locate_libraries(options);
  if (!location.install) {
    const std::string root = value_of(current_environment(), "DFTRACER_ROOT");
    const bool named =
        !options.root.empty() || !options.python.empty() || (!root.empty() && root != "no");
    return {{}, named ? location.diagnostics : Diagnostics()};
  }
  const auto& install = *location.install;
  if (install.features.empty()) return {};
  const ElfFile core = read_elf(install.core);
  if (auto fault = unusable_library(core, own_program().machine)) return refused(*fault);
  auto settings = loader_settings(current_environment());
  settings.erase("LD_PRELOAD");
  const LoadMap map = ask_loader(core, settings, Binding::libraries_only);
  Preloads libraries = checked({in_loading_order(install, map), {}}, guard_separators);
  libraries.layers = install.features;
  for (const Library* mpi : map.mpi_libraries()) {
    libraries.needs.push_back(mpi->name);
    libraries.mpi = mpi->file.path;
  }
  for (const Library* hdf5 : map.hdf5_libraries()) libraries.needs.push_back(hdf5->name);
  return libraries;
}

Preloads find_preload(const LocateOptions& options, const std::string& linked_core) {
  return checked(libraries_to_preload(options, linked_core), loader_separators);
}

}  // namespace dft::probe
