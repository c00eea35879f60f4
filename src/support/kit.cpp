#include "support/kit.h"

namespace dft {

std::string_view kit_version() { return DFT_VERSION; }

std::filesystem::path kit_command(std::string_view name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

std::filesystem::path kit_data_folder() { return kit_command("../share/dftracer-kit").lexically_normal(); }

}  // namespace dft
