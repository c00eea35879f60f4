// Job launchers: their programs, which the guard leaves untraced, the variables in which they tell
// a rank its place, and how settings reach their ranks. The guard includes this, so nothing
// here allocates memory or needs a library.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace dft::dftracer {

// How `dft-probe run` reaches the ranks of a launcher that may not pass its whole environment on.
enum class HookKind : unsigned char {
  none,
  launch_agent,  // The variable holds the command that starts `daemon` on another node.
  task_prolog,   // It names a program whose output sets each task's variables.
  preload_list,  // It holds libraries to add to the ranks' LD_PRELOAD.
};

struct Hook {
  HookKind kind = HookKind::none;
  const char* variable = nullptr;
  const char* daemon = nullptr;
};

struct Launcher {
  // Its commands and daemons, separated by spaces. A name also stands for those that add a dot and
  // more to it.
  std::string_view programs;
  // The variables with a process's rank, the number of ranks, and the ids of the job and of its
  // step. Each is nullptr if the launcher has none.
  const char* rank;
  const char* size;
  const char* job;
  const char* step;
  Hook hook;
  std::string_view submitters;  // Those of its programs that queue a job and return.
};

// The first row whose `rank` and `size` are both set describes a process, else the first whose
// `rank` is. So a launcher that can run inside another's allocation comes before it.
// clang-format off
inline constexpr Launcher launchers[] = {
    // Open MPI 4 and 5.
    {"mpirun mpiexec orterun orted oshrun shmemrun",
     "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE", nullptr,
     {HookKind::launch_agent, "OMPI_MCA_orte_launch_agent", "orted"}, ""},
    {"prterun prte prted prun",
     "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE", nullptr,
     {HookKind::launch_agent, "PRTE_MCA_prte_launch_agent", "prted"}, ""},
    // MPICH and its relatives. srun --mpi=pmi2 sets these variables too. In a Slurm job, Hydra
    // makes a step for each launch.
    {"hydra_pmi_proxy hydra_bstrap_proxy mpirun_rsh mpispawn",
     "PMI_RANK", "PMI_SIZE", "SLURM_JOB_ID", "SLURM_STEP_ID", {}, ""},
    {"aprun palsd", "PALS_RANKID", nullptr, "PALS_APID", nullptr, {}, ""},
    {"flux flux-shell", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID", nullptr, {}, ""},
    {"jsrun lrun bsub",
     "JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", "PMIX_NAMESPACE", nullptr,
     {HookKind::preload_list, "OMPI_LD_PRELOAD_PREPEND", nullptr}, "bsub"},
    {"srun sbatch salloc slurmstepd ibrun",
     "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID", "SLURM_STEP_ID",
     {HookKind::task_prolog, "SLURM_TASK_PROLOG", nullptr}, "sbatch"},
    // Any other launcher that speaks PMIx, and the programs that only start or examine a job.
    {"ssh rsh qsub dft-forward dft-probe dft-report",
     "PMIX_RANK", nullptr, "PMIX_NAMESPACE", nullptr, {}, "qsub"},
};
// clang-format on

// Whether the path is where an MPI library or its launcher keeps scratch files and shared memory.
constexpr bool is_launchers_scratch(std::string_view path) {
  constexpr std::string_view parts[] = {
      "/ompi.",      "/openmpi-sessions-", "/prte.",        "/prterun.",       "/pmix.",
      "/pmix_dstor", "/pmix-gds",          "/spmix_appdir", "/vader_segment.", "/sm_segment.",
      "/osc_rdma.",  "/osc_sm.",           "/open_mpi.",    "/mpich_shar_",    "/ucx_shm_",
      "/psm2_shm.",  "/psm3_shm.",         "/Intel_MPI_",
  };
  for (const std::string_view part : parts) {
    if (path.find(part) != std::string_view::npos) return true;
  }
  return false;
}

// Whether a file name, such as "mpirun.openmpi", is one of the names in `list`, which spaces
// separate.
constexpr bool is_listed(std::string_view list, std::string_view program) {
  program.remove_suffix(program.size() - std::min(program.find('.'), program.size()));
  while (!list.empty()) {
    const std::size_t length = std::min(list.find(' '), list.size());
    if (std::string_view(list.data(), length) == program) return true;
    list.remove_prefix(std::min(length + 1, list.size()));
  }
  return false;
}

// The row that has this file name among its `programs`, or nullptr.
constexpr const Launcher* find_launcher(std::string_view program) {
  for (const Launcher& launcher : launchers) {
    if (is_listed(launcher.programs, program)) return &launcher;
  }
  return nullptr;
}

}  // namespace dft::dftracer
