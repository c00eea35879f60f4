#include "guard/base/settings.h"

#include <sys/auxv.h>
#include <unistd.h>

#include <cerrno>

#include "dftracer/launchers.h"
#include "dftracer/settings.h"
#include "guard/base/interpose.h"
#include "guard/base/text.h"

namespace dft::guard {
namespace {

namespace variable = dftracer::variable;

std::string_view value_of(const char* name) {
  const char* value = name != nullptr ? find_variable(environ, name) : nullptr;
  return value != nullptr ? value : "";
}

// Programs that set their title overwrite the original strings.
std::string_view copy_of(const char* name) {
  const std::string_view value = value_of(name);
  void* copy = value.empty() ? nullptr : allocate_pages(value.size() + 1);
  if (copy == nullptr) return "";
  std::memcpy(copy, value.data(), value.size());
  return {static_cast<const char*>(copy), value.size()};
}

const dftracer::Launcher* launcher_of_this_process() {
  const dftracer::Launcher* without_size = nullptr;
  for (const auto& launcher : dftracer::launchers) {
    if (value_of(launcher.rank).empty()) continue;
    if (!value_of(launcher.size).empty()) return &launcher;
    // A batch script has a rank too, but it is not a step and so has no size.
    if (launcher.size == nullptr && without_size == nullptr) without_size = &launcher;
  }
  return without_size;
}

}  // namespace

void read_settings() {
  if (value_of(variable::enable) != "1" || value_of(variable::run).empty() ||
      value_of(variable::stem).empty()) {
    return;
  }
  const auto* started_as = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  if (started_as != nullptr && is_launcher(started_as)) return;

  settings.enabled = true;
  settings.trace_unlinked = value_of(variable::all) == "1";
  settings.every_call = value_of(variable::every_call) == "1";
  settings.compress = value_of(variable::compression) != "0";
  settings.io_disabled = value_of(variable::disable_io) == "1";
  settings.posix_disabled = value_of(variable::disable_posix) == "1";
  settings.stdio_disabled = value_of(variable::disable_stdio) == "1";
  settings.run = copy_of(variable::run);
  settings.stem = copy_of(variable::stem);
  settings.core = copy_of(variable::core);
  settings.core_needs = copy_of(variable::core_needs);
  settings.core_layers = copy_of(variable::core_layers);
  if (value_of(variable::data_dir) != "all") settings.data_folders = copy_of(variable::data_dir);
  if (const auto* launcher = launcher_of_this_process()) {
    settings.rank = copy_of(launcher->rank);
    settings.ranks = copy_of(launcher->size);
    settings.job = copy_of(launcher->job);
    settings.step = copy_of(launcher->step);
  }
}

char* find_variable(char* const* environment, std::string_view name) {
  for (char* const* entry = environment; entry != nullptr && *entry != nullptr; ++entry) {
    if (std::strncmp(*entry, name.data(), name.size()) == 0 && (*entry)[name.size()] == '=') {
      return *entry + name.size() + 1;
    }
  }
  return nullptr;
}

bool is_launcher(std::string_view path) {
  return dftracer::find_launcher(file_name(path)) != nullptr;
}

}  // namespace dft::guard
