#include "probe/preload.h"

#include <fmt/format.h>

#include <cstdlib>

#include "support/files.h"
#include "support/kit.h"

namespace dft::probe {
namespace {

namespace fs = std::filesystem;

// A core lies in PREFIX/lib, PREFIX/lib/TRIPLET or SITE-PACKAGES/dftracer.libs.
std::string root_of_core(const std::string& core) {
  const auto folder = fs::canonical(fs::path(core).parent_path());
  return (contains(folder.filename().string(), "-linux-") ? folder.parent_path() : folder).parent_path().string();
}

// LD_PRELOAD is split at spaces, with no way to escape one. A link to the folder keeps $ORIGIN working, and it is
// kept in the home folder's cache because the ranks must see it, perhaps in a job that starts much later.
std::optional<std::string> without_spaces(const std::string& library) {
  if (!contains(library, " ")) return library;
  const auto cache = kit_cache_folder();
  if (!cache) return std::nullopt;
  const auto folder = fs::path(library).parent_path();
  const auto link = *cache / "preload" / fmt::format("{:x}", fs::hash_value(folder));
  std::error_code checked_below;
  fs::create_directories(link.parent_path(), checked_below);
  fs::create_directory_symlink(folder, link, checked_below);
  const auto path = (link / file_name(library)).string();
  return !contains(path, " ") && same_file(path, library) ? std::optional(path) : std::nullopt;
}

Preload libraries_to_preload(LocateOptions options, const std::string& linked_core) {
  if (!linked_core.empty()) {
    options.root = root_of_core(linked_core);
    options.python.clear();
    // The program already brings what the preload library needs.
    if (auto library = locate_preload(options); !library.empty()) return {{library}, {}};
  }
  const auto location = locate(options, TemporaryFolder("dft-probe").path());
  if (!location.install) return {{}, location.diagnostics};
  const auto& install = *location.install;
  if (install.preload.empty()) {
    return {{},
            {{Severity::error,
              "preload-missing",
              install.prefix + " has no libdftracer_preload.so",
              {},
              "install DFTracer there again; for a wheel: pip install --force-reinstall dftracer"}}};
  }
  // The preload library of a moved prefix cannot find its core either.
  Words libraries{install.preload, install.core};
  append(libraries, install.forced);
  return {libraries, {}};
}

}  // namespace

Preload find_preload(const LocateOptions& options, const std::string& linked_core) {
  auto preload = libraries_to_preload(options, linked_core);
  for (auto& library : preload.libraries) {
    // The loader would only print a line about a bad one, and run the program untraced.
    if (auto fault = unusable_library(read_elf(library), own_program().machine)) return {{}, {*fault}};
    const auto path = without_spaces(library);
    if (!path) {
      return {{},
              {{Severity::error,
                "unusable-path",
                "LD_PRELOAD cannot carry the space in " + library,
                {},
                "set XDG_CACHE_HOME to a folder without a space that you may write"}}};
    }
    library = *path;
  }
  return preload;
}

}  // namespace dft::probe
