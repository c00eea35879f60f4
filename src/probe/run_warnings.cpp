#include "probe/run_warnings.h"

#include <algorithm>
#include <cstdlib>

#include "probe/calls.h"
#include "probe/settings.h"

namespace dft::probe {
namespace {

std::optional<Diagnostic> foreign_launcher(const LoadMap& map, const Launcher& launcher) {
  if (launcher.kind != LauncherKind::open_mpi && launcher.kind != LauncherKind::hydra) return std::nullopt;
  const auto libraries = map.mpi_libraries();
  if (libraries.empty()) return std::nullopt;
  const Library* mpi = libraries.front();
  const bool open_mpi = launcher.kind == LauncherKind::open_mpi;
  if (mpi->file.defines("ompi_mpi_comm_world") == open_mpi) return std::nullopt;
  return Diagnostic{Severity::warning,
                    "launcher-mismatch",
                    "the launcher belongs to another MPI than the program, so each rank would run as a job of its own",
                    {std::string("the launcher is ") + (open_mpi ? "Open MPI's" : "MPICH's Hydra"),
                     map.root.path + " loads " + mpi->file.path},
                    "use the launcher of the MPI that the program was built with"};
}

bool is_one_of_several_ranks(const Environment& environment) {
  const auto variables = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
  return std::any_of(variables.begin(), variables.end(), [&](const char* name) {
    return std::strtol(value_of(environment, name).c_str(), nullptr, 10) > 1;
  });
}

}  // namespace

Diagnostics judge_command(const std::vector<Part>& parts, const Launcher& launcher, const Environment& environment) {
  Diagnostics diagnostics;
  for (const auto& part : parts) {
    if (!part.map) continue;
    if (auto warning = foreign_launcher(*part.map, launcher)) diagnostics.push_back(*warning);
    if (auto warning = find_garbled_call(part.map->root)) diagnostics.push_back(*warning);
    const auto calls = find_calls(*part.map);
    for (auto& diagnostic : judge_calls(*part.map, calls)) {
      if (diagnostic.name != "name-clash") continue;
      if (!calls.init || calls.fini) diagnostic.severity = Severity::warning;
      diagnostics.push_back(std::move(diagnostic));
    }
  }
  if (launcher.kind == LauncherKind::none && is_one_of_several_ranks(environment)) {
    diagnostics.push_back({Severity::warning,
                           "inside-a-rank",
                           "this is one rank of a job, so each rank gets its own folder and verdict",
                           {},
                           "put `dft-probe run --` before the launcher"});
  }
  return diagnostics;
}

}  // namespace dft::probe
