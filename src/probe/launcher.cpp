#include "probe/launcher.h"

#include <algorithm>
#include <filesystem>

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

// An option's value can look like a command, as in `-J test` or `--map-by node`.
bool is_option_value(const Words& argv, std::size_t index) {
  const auto is_option = [&argv](std::size_t at, std::string_view names) {
    const auto start = argv[at].find_first_not_of('-');
    return start != 0 && start != std::string::npos && contains(names, " " + argv[at].substr(start) + " ");
  };
  return is_option(index - 1,
                   " A C H J e f o p q w x account bind-to bootstrap bootstrap-exec constraint epilog host hostfile "
                   "hosts job-name launcher launcher-exec machinefile map-by partition prolog qos queue rank-by "
                   "rankfile task-epilog task-prolog ") ||
         (index >= 2 && is_option(index - 2, " env genv gmca mca prtemca "));
}

std::optional<std::size_t> copies_in(const Words& argv, const Launcher& launcher, Span span) {
  // What follows the command may be the program's own -n. jsrun's counts resource sets, which is still a lower bound.
  const auto end = command_start(argv, launcher, span);
  for (auto index = span.begin; index < end; ++index) {
    const auto& word = argv[index];
    if (word == "-n" || word == "-np" || word == "--n" || word == "--np" || word == "--ntasks") {
      return index + 1 < end ? whole_number(argv[index + 1]) : std::nullopt;
    }
    if (starts_with(word, "--ntasks=")) return whole_number(between(word, "="));
    if (starts_with(word, "-n") && whole_number(word.substr(2))) return whole_number(word.substr(2));
  }
  return std::nullopt;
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

std::vector<Span> spans_of(const Words& argv, const Launcher& launcher) {
  std::vector<Span> spans{{launcher.options, argv.size()}};
  for (auto index = launcher.options; launcher.kind != LauncherKind::none && index < argv.size(); ++index) {
    if (argv[index] != ":") continue;
    spans.back().end = index;
    spans.push_back({index + 1, argv.size()});
  }
  return spans;
}

std::optional<std::string> launched_program(const std::string& word, const Launcher& launcher) {
  auto path = find_program(word);
  return path || launcher.kind == LauncherKind::none ? path : find_program("./" + word);
}

std::size_t command_start(const Words& argv, const Launcher& launcher, Span span) {
  if (launcher.kind == LauncherKind::none) return span.begin;
  std::size_t doubtful = span.end;
  for (auto index = span.begin; index < span.end; ++index) {
    if (starts_with(argv[index], "-") || !launched_program(argv[index], launcher)) continue;
    if (!is_option_value(argv, index)) return index;
    doubtful = std::min(doubtful, index);
  }
  return doubtful;
}

std::optional<std::size_t> rank_count(const Words& argv, const Launcher& launcher) {
  if (launcher.kind == LauncherKind::none) return std::nullopt;
  std::size_t total = 0;
  for (const auto span : spans_of(argv, launcher)) {
    const auto copies = copies_in(argv, launcher, span);
    if (copies.value_or(0) == 0) return std::nullopt;
    total += *copies;
  }
  return total;
}

}  // namespace dft::probe
