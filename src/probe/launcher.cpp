#include "probe/launcher.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "probe/settings.h"

namespace dft::probe {
namespace {

LauncherKind kind_of_mpirun(const std::string& word) {
  std::error_code ignored;
  const auto path = std::filesystem::canonical(find_program(word).value_or(""), ignored);
  const auto name = path.filename().string();
  if (contains(name, "hydra")) return LauncherKind::hydra;
  if (name == "orterun" || name == "prterun") return LauncherKind::open_mpi;
  // Open MPI 5 has an mpirun of its own, and Intel's is a script. A folder such as /usr/bin can hold both kinds.
  const bool open_mpi = !path.empty() && std::filesystem::exists(path.parent_path() / "ompi_info", ignored);
  const bool hydra = !path.empty() && std::filesystem::exists(path.parent_path() / "mpiexec.hydra", ignored);
  if (contains(name, "openmpi") || (open_mpi && !hydra)) return LauncherKind::open_mpi;
  return hydra && !open_mpi ? LauncherKind::hydra : LauncherKind::other;
}

std::optional<std::size_t> whole_number(std::string_view text) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number == 0) return std::nullopt;
  return number;
}

Words names_then_assignments(const Delivery& delivery) {
  Words words;
  for (const auto& setting : delivery.everywhere) words.push_back(setting.first);
  const auto prefix = env_prefix(delivery.ranks_only);
  words.insert(words.end(), prefix.begin() + 1, prefix.end());
  return words;
}

void insert_at(Words& argv, std::size_t index, const Words& words) {
  argv.insert(argv.begin() + static_cast<std::ptrdiff_t>(index), words.begin(), words.end());
}

// Open MPI sends other nodes only what it is told to, for each program of `A : B` anew.
void deliver_to_open_mpi(Words& argv, const Launcher& launcher, const Delivery& delivery, Environment& environment) {
  const auto words = names_then_assignments(delivery);
  // It refuses -x beside this list.
  if (const auto list = environment.find("OMPI_MCA_mca_base_env_list"); list != environment.end()) {
    list->second += (list->second.empty() ? "" : ";") + join(words, ";");
    return;
  }
  if (const auto list = std::find(argv.begin(), argv.end() - 1, "mca_base_env_list"); list != argv.end() - 1) {
    list[1] += ";" + join(words, ";");
    return;
  }
  Words flags;
  for (const auto& word : words) append(flags, {"-x", word});
  for (auto index = argv.size(); index >= launcher.options; --index) {
    if (index == launcher.options || argv[index - 1] == ":") insert_at(argv, index, flags);
  }
}

}  // namespace

Launcher find_launcher(const Words& argv) {
  for (std::size_t index = 0; index < argv.size(); ++index) {
    const auto name = file_name(argv[index]);
    const auto stem = name.substr(0, name.find('.'));
    if (name == "srun") return {LauncherKind::slurm, index + 1};
    if (name == "flux" && index + 1 < argv.size() && argv[index + 1] == "run") return {LauncherKind::flux, index + 2};
    if (name == "jsrun" || name == "aprun" || name == "lrun" || name == "ibrun")
      return {LauncherKind::other, index + 1};
    if ((stem == "mpirun" || stem == "mpiexec" || stem == "orterun" || stem == "prterun") &&
        find_program(argv[index])) {
      return {kind_of_mpirun(argv[index]), index + 1};
    }
  }
  return {};
}

std::size_t program_index(const Words& argv, const Launcher& launcher) {
  if (launcher.kind == LauncherKind::none) return 0;
  // An option's value can look like a command, as in `-J test`.
  std::size_t doubtful = argv.size();
  for (auto index = launcher.options; index < argv.size(); ++index) {
    if (starts_with(argv[index], "-") || !find_program(argv[index])) continue;
    const bool follows_option = starts_with(argv[index - 1], "-") && !contains(argv[index - 1], "=");
    if (!follows_option || contains(argv[index], "/")) return index;
    doubtful = std::min(doubtful, index);
  }
  return doubtful;
}

std::optional<std::size_t> rank_count(const Words& argv, const Launcher& launcher) {
  // jsrun's -n counts resource sets, which hold one rank or more: still a lower bound.
  if (launcher.kind == LauncherKind::none || std::count(argv.begin(), argv.end(), ":") != 0) return std::nullopt;
  for (auto index = launcher.options; index < argv.size(); ++index) {
    const auto& word = argv[index];
    if (word == "-n" || word == "-np" || word == "--n" || word == "--np" || word == "--ntasks") {
      return index + 1 < argv.size() ? whole_number(argv[index + 1]) : std::nullopt;
    }
    if (starts_with(word, "--ntasks=")) return whole_number(between(word, "="));
    if (starts_with(word, "-n") && whole_number(word.substr(2))) return whole_number(word.substr(2));
    // What follows may be the program's own -n.
    if (!starts_with(word, "-") && (find_program(word) || find_program("./" + word))) break;
  }
  return std::nullopt;
}

Words env_prefix(const Environment& settings) {
  Words words{"env"};
  for (const auto& [name, value] : settings) words.emplace_back(name).append("=").append(value);
  return words;
}

Command deliver(Words argv, const Launcher& launcher, const Delivery& delivery, Environment environment) {
  for (const auto& [name, value] : delivery.everywhere) environment[name] = value;
  Environment all = delivery.ranks_only;
  all.insert(delivery.everywhere.begin(), delivery.everywhere.end());
  Words flags;
  switch (launcher.kind) {
    case LauncherKind::none:
      for (const auto& [name, value] : all) environment[name] = value;
      break;
    case LauncherKind::open_mpi:
      deliver_to_open_mpi(argv, launcher, delivery, environment);
      break;
    case LauncherKind::hydra:
      for (const auto& [name, value] : all) append(flags, {"-genv", name, value});
      break;
    case LauncherKind::flux:  // It and srun pass their whole environment on, unless they are told not to.
      for (const auto& [name, value] : delivery.ranks_only)
        flags.emplace_back("--env=").append(name).append("=").append(value);
      break;
    case LauncherKind::slurm:
    case LauncherKind::other: {
      const auto policy = value_of(environment, "SLURM_EXPORT_ENV");
      const bool restricted =
          launcher.kind == LauncherKind::other || (!policy.empty() && !starts_with(policy, "ALL")) ||
          std::any_of(argv.begin(), argv.end(), [](auto& word) { return starts_with(word, "--export"); });
      const auto& needed = restricted ? all : delivery.ranks_only;
      const auto program = program_index(argv, launcher);
      if (needed.empty() || program == argv.size() || contains(argv[program], "=")) break;
      auto prefix = env_prefix(needed);
      prefix.front() = "/usr/bin/env";  // The ranks may have no PATH.
      insert_at(argv, program, prefix);
    }
  }
  insert_at(argv, launcher.options, flags);
  Command command(std::move(argv));
  command.environment = std::move(environment);
  return command;
}

}  // namespace dft::probe
