#include "support/kit.h"

#include <sys/auxv.h>

#include <cstdlib>
#include <system_error>

#include "support/files.h"

namespace dft {
namespace {

namespace fs = std::filesystem;

constexpr const char* data_below_prefix = "share/dftracer-kit";

bool has_kit_layout(const fs::path& commands) {
  std::error_code missing;
  return fs::exists(commands / "dft-config", missing) &&
         fs::exists(commands.parent_path() / data_below_prefix, missing);
}

}  // namespace

fs::path find_command_folder(const fs::path& started_as, const fs::path& real_file) {
  fs::path found = real_file.parent_path();
  if (has_kit_layout(found)) return found;
  std::error_code error;
  fs::path file = fs::absolute(started_as, error);
  for (int link = 0; link < most_symbolic_links && !error; ++link) {
    const fs::path folder = fs::canonical(file.parent_path(), error);
    if (!error && has_kit_layout(folder)) found = folder;
    file = folder / fs::read_symlink(file, error);
  }
  return found;
}

std::string_view kit_version() { return DFT_VERSION; }

std::filesystem::path kit_command(std::string_view name) {
  static const fs::path folder = find_command_folder(
      reinterpret_cast<const char*>(getauxval(AT_EXECFN)), fs::read_symlink("/proc/self/exe"));
  return folder / name;
}

std::optional<std::filesystem::path> kit_cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache != nullptr && *cache == '/') return std::filesystem::path(cache) / "dftracer-kit";
  if (home != nullptr && *home == '/') return std::filesystem::path(home) / ".cache/dftracer-kit";
  return std::nullopt;
}

std::filesystem::path kit_data_folder() {
  return (kit_command("..") / data_below_prefix).lexically_normal();
}

}  // namespace dft
