#include "support/kit.h"

#include <cstdlib>

namespace dft {

std::string_view kit_version() { return DFT_VERSION; }

std::filesystem::path kit_command(std::string_view name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

std::optional<std::filesystem::path> kit_cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache != nullptr && *cache == '/') return std::filesystem::path(cache) / "dftracer-kit";
  if (home != nullptr && *home == '/') return std::filesystem::path(home) / ".cache/dftracer-kit";
  return std::nullopt;
}

std::filesystem::path kit_data_folder() { return kit_command("../share/dftracer-kit").lexically_normal(); }

}  // namespace dft
