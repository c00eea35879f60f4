#include "probe/command_line.h"

#include <algorithm>
#include <fstream>

#include "probe/settings.h"

namespace dft::probe {
namespace {

// Whether it only runs the command that follows its own arguments, so that more words can be put before that command.
bool is_wrapper(const std::string& path) {
  if (is_one_of(file_name(path), {"chrt", "env", "hwloc-bind", "ionice", "nice", "nohup", "numactl", "setarch",
                                  "stdbuf", "taskset", "time", "timeout"}))
    return true;
  std::string text(16384, '\0');
  text.resize(std::ifstream(path).read(text.data(), static_cast<std::streamsize>(text.size())).gcount());
  const auto lines = split(text, '\n');
  const auto runs_arguments = [](const std::string& line) {
    const auto words = split(line, ' ');
    if (words.empty() || !contains(words.back(), "$@")) return false;
    const auto first = words.front() == "exec" && words.size() > 1 ? words[1] : words.front();
    return contains(first, "$@") || first == "numactl" || first == "taskset" || first == "hwloc-bind";
  };
  return starts_with(text, "#!") && !contains(text, "$1") && !contains(text, "${1") &&
         std::any_of(lines.begin(), lines.end(), runs_arguments);
}

std::optional<LoadMap> load_map_of(const std::string& path, const Environment& environment) {
  const auto file = read_elf(path);
  if (file.kind != ElfKind::program || file.machine != own_program().machine || file.interpreter.empty())
    return std::nullopt;
  auto settings = loader_settings(environment);
  settings.erase("LD_PRELOAD");
  return ask_loader(file, settings, Binding::libraries_only);
}

std::optional<Part> find_part(const Words& argv, const Launcher& launcher, Span span, const Environment& environment) {
  Part part;
  part.start = part.program = command_start(argv, launcher, span);
  if (part.start == span.end) return std::nullopt;
  part.path = launched_program(argv[part.start], launcher).value_or("");
  for (auto index = part.start + 1; index < span.end && is_wrapper(part.path); ++index) {
    if (const auto path = find_program(argv[index])) {
      part.program = index;
      part.path = *path;
    }
  }
  part.map = load_map_of(part.path, environment);
  int questions_left = 3;
  for (auto index = part.program + 1; index < span.end && !part.linked() && questions_left > 0; ++index) {
    const auto path = find_program(argv[index]);
    if (!path) continue;
    --questions_left;
    if (auto map = load_map_of(*path, environment); map && map->core() != nullptr) {
      part.path = *path;
      part.map = std::move(map);
    }
  }
  return part;
}

bool concerns_tracing(const std::string& name) { return starts_with(name, "DFTRACER_") || name == "LD_PRELOAD"; }

}  // namespace

std::vector<Part> find_parts(const Words& argv, const Launcher& launcher, const Environment& environment) {
  std::vector<Part> parts;
  for (const auto span : spans_of(argv, launcher)) {
    if (auto part = find_part(argv, launcher, span, environment)) parts.push_back(std::move(*part));
  }
  return parts;
}

std::vector<Assignment> find_assignments(const Words& argv, const std::vector<Part>& parts,
                                         const Environment& environment) {
  std::vector<Assignment> assignments;
  for (std::size_t index = 1; !parts.empty() && index < parts.back().program; ++index) {
    const auto& word = argv[index];
    const auto& option = argv[index - 1];
    const auto setting = starts_with(word, "--env=") ? between(word, "=") : word;
    const auto name = setting.substr(0, setting.find('='));
    if (!concerns_tracing(name)) continue;
    if (name != setting) {
      const auto value = between(setting, "=");
      assignments.push_back({name, value, index, word.substr(0, word.size() - value.size())});
    } else if (option == "-genv" || option == "-env") {
      assignments.push_back({name, argv[index + 1], index + 1, ""});
    } else if (option == "-x" && name == "LD_PRELOAD") {
      assignments.push_back({name, value_of(environment, name), index, name + "="});
    }
  }
  return assignments;
}

}  // namespace dft::probe
