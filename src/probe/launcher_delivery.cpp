#include <algorithm>

#include "probe/launcher.h"
#include "probe/settings.h"

namespace dft::probe {
namespace {

Words as_assignments(const Environment& settings) {
  Words words;
  for (const auto& [name, value] : settings) words.emplace_back(name).append("=").append(value);
  return words;
}

void insert_at(Words& argv, std::size_t index, const Words& words) {
  argv.insert(argv.begin() + static_cast<std::ptrdiff_t>(index), words.begin(), words.end());
}

// An earlier --print-env may have left entries in Open MPI's list.
std::string extended(const std::string& list, const Words& words) {
  Words entries;
  for (const auto& entry : split(list, ';')) {
    const bool stale = std::count(words.begin(), words.end(), entry) != 0 ||
                       (starts_with(entry, "LD_PRELOAD=") && contains(entry, "libdftracer"));
    if (!stale) entries.push_back(entry);
  }
  append(entries, words);
  return join(entries, ";");
}

// Open MPI sends other nodes only what it is told to, for each program of `A : B` anew.
void deliver_to_open_mpi(Words& argv, const Launcher& launcher, const Delivery& delivery, Environment& environment) {
  Words words;
  for (const auto& setting : delivery.everywhere) words.push_back(setting.first);
  append(words, as_assignments(delivery.ranks_only));
  // It refuses -x beside this list.
  if (const auto list = environment.find("OMPI_MCA_mca_base_env_list"); list != environment.end()) {
    list->second = extended(list->second, words);
    return;
  }
  if (const auto list = std::find(argv.begin(), argv.end() - 1, "mca_base_env_list"); list != argv.end() - 1) {
    list[1] = extended(list[1], words);
    return;
  }
  Words flags;
  for (const auto& word : words) append(flags, {"-x", word});
  for (auto index = argv.size(); index >= launcher.options; --index) {
    if (index == launcher.options || argv[index - 1] == ":") insert_at(argv, index, flags);
  }
}

}  // namespace

void set_for_program(Words& argv, std::size_t index, const Environment& settings) {
  // Unlike a launcher, env does not search the working directory; and the ranks may have no PATH.
  if (!find_program(argv[index]) && find_program("./" + argv[index])) argv[index].insert(0, "./");
  insert_at(argv, index, as_assignments(settings));
  insert_at(argv, index, {"/usr/bin/env"});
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
      const auto spans = spans_of(argv, launcher);
      for (auto span = spans.rbegin(); span != spans.rend() && !needed.empty(); ++span) {
        const auto start = command_start(argv, launcher, *span);
        if (start != span->end && !contains(argv[start], "=")) set_for_program(argv, start, needed);
      }
    }
  }
  insert_at(argv, launcher.options, flags);
  Command command(std::move(argv));
  command.environment = std::move(environment);
  return command;
}

}  // namespace dft::probe
