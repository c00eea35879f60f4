#include <fmt/core.h>

#include <algorithm>

#include "probe/launcher.h"
#include "probe/preload.h"
#include "probe/run.h"
#include "probe/settings.h"
#include "probe/symbols.h"

namespace dft::probe {
namespace {

struct LinkedProgram {
  std::size_t index;
  LoadMap map;
};

std::optional<ElfFile> dynamic_program(const std::string& word, bool after_launcher) {
  auto path = find_program(word);
  if (!path && after_launcher) path = find_program("./" + word);  // Launchers search the working directory too.
  if (!path) return std::nullopt;
  auto file = read_elf(*path);
  if (file.kind != ElfKind::program || file.machine != own_program().machine || file.interpreter.empty())
    return std::nullopt;
  return file;
}

// Wrappers and launchers have too many options to parse, so each word that names a program is asked about.
std::optional<LinkedProgram> find_linked_program(const Words& argv, const Launcher& launcher,
                                                 const Environment& environment) {
  auto settings = loader_settings(environment);
  settings.erase("LD_PRELOAD");
  int questions_left = 4;
  for (auto index = launcher.options; index < argv.size() && questions_left > 0; ++index) {
    const auto file = dynamic_program(argv[index], launcher.kind != LauncherKind::none);
    if (!file) continue;
    --questions_left;
    auto map = ask_loader(*file, settings, Binding::libraries_only);
    if (map.core() != nullptr) return LinkedProgram{index, std::move(map)};
  }
  return std::nullopt;
}

Diagnostics judge_users_settings(Environment environment, bool will_preload) {
  environment.erase("DFTRACER_LOG_FILE");  // Its folder is made.
  if (will_preload) environment["LD_PRELOAD"] = "libdftracer";
  return judge_settings(environment);
}

// Makes the folder, and returns the value of DFTRACER_LOG_FILE.
std::string reserve_folder(const RunOptions& options, const Environment& environment, RunPlan& plan) {
  const std::filesystem::path users_stem = value_of(environment, "DFTRACER_LOG_FILE");
  const bool by_default = options.out.empty() && users_stem.empty();
  std::filesystem::path wanted = by_default ? "traces" : options.out;
  if (wanted.empty()) wanted = users_stem.has_parent_path() ? users_stem.parent_path() : ".";
  plan.folder = std::make_unique<TraceFolder>(wanted, by_default);
  if (!by_default && plan.folder->path() != wanted) {
    plan.diagnostics.push_back(
        {Severity::note, "earlier-run",
         fmt::format("{} holds another run, so this one goes to {}", wanted.string(), plan.folder->path().string())});
  }
  // Absolute, since the program or its launcher may change directory.
  return (std::filesystem::absolute(plan.folder->path()) /
          (users_stem.has_filename() ? users_stem.filename() : "trace"))
      .string();
}

// Whether the preload library is needed; says why where the user did not ask for it.
bool wants_preload(const RunOptions& options, const Environment& environment, const Calls* calls, RunPlan& plan) {
  const auto init = environment.find("DFTRACER_INIT");
  const bool needed = options.preload || (calls != nullptr && !calls->starts_and_ends());
  if (init != environment.end() && init->second == "PRELOAD") return !preloads_dftracer(environment);
  if (init != environment.end()) {
    if (needed) {
      plan.diagnostics.push_back({Severity::warning,
                                  "harmful-setting",
                                  "DFTRACER_INIT=" + shell_quote(init->second) +
                                      " rules out preloading, which this program needs for a whole trace",
                                  {},
                                  "unset DFTRACER_INIT"});
    }
    return false;
  }
  if (needed && !options.preload) {
    plan.diagnostics.push_back(
        {Severity::note, "preloaded",
         fmt::format("{} never calls {}, so DFTracer's preload library starts and ends its trace", plan.program,
                     calls->init ? "FINI" : "INIT")});
  }
  return needed && !preloads_dftracer(environment);
}

Environment launch_environment(const RunOptions& options, const Launcher& launcher, const RunPlan& plan,
                               Environment environment) {
  const auto& argv = options.command;
  if (options.settings_only && launcher.kind == LauncherKind::open_mpi &&
      std::count(argv.begin(), argv.end(), "-x") == 0) {
    environment.emplace("OMPI_MCA_mca_base_env_list", "");
  }
  // Without a launcher, Open MPI starts a daemon that would be traced too. Only MPI_Comm_spawn needs it.
  if (plan.preloaded && launcher.kind == LauncherKind::none && !argv.empty()) {
    const auto program = read_elf(find_program(plan.program).value_or(""));
    if (std::none_of(program.imported.begin(), program.imported.end(), spawns_ranks))
      environment.emplace("OMPI_MCA_ess_singleton_isolated", "1");
  }
  return environment;
}

}  // namespace

RunPlan plan_run(const RunOptions& options) {
  const auto environment = current_environment();
  auto argv = options.command;
  const auto launcher = find_launcher(argv);
  const auto linked = find_linked_program(argv, launcher, environment);
  const auto calls = linked ? find_calls(linked->map) : Calls();
  RunPlan plan;
  plan.ranks = launcher.kind == LauncherKind::none ? 1 : rank_count(argv, launcher);
  plan.annotated = !linked || calls.annotations || calls.init;
  if (const auto index = linked ? linked->index : program_index(argv, launcher); index < argv.size())
    plan.program = argv[index];
  if (linked) plan.linked_core = linked->map.core()->file.path;

  Delivery delivery;
  plan.preloaded = wants_preload(options, environment, linked && linked->map.root.has_symbols ? &calls : nullptr, plan);
  append(plan.diagnostics, judge_users_settings(environment, plan.preloaded));
  if (plan.preloaded) {
    auto preload = find_preload(options.locate, plan.linked_core);
    append(plan.diagnostics, preload.diagnostics);
    if (has_error(plan.diagnostics)) return plan;
    append(preload.libraries, split(value_of(environment, "LD_PRELOAD"), ':'));
    delivery.ranks_only["LD_PRELOAD"] = plan.preload = join(preload.libraries, ":");
  }

  delivery.everywhere = complete_trace_settings(reserve_folder(options, environment, plan));
  if (plan.preloaded || preloads_dftracer(environment)) delivery.everywhere["DFTRACER_INIT"] = "PRELOAD";
  for (const auto& [name, value] : environment) {
    if (starts_with(name, "DFTRACER_") && name != "DFTRACER_LOG_FILE") delivery.everywhere[name] = value;
  }
  // Set just before the program, it spares wrappers such as time or numactl, whose traces would be cut by their exec.
  const bool wrapped = linked && linked->index > 0 &&
                       (launcher.kind == LauncherKind::none || linked->index != program_index(argv, launcher));
  if (plan.preloaded && wrapped && !contains(plan.program, "=")) {
    const auto prefix = env_prefix(delivery.ranks_only);
    argv.insert(argv.begin() + static_cast<std::ptrdiff_t>(linked->index), prefix.begin(), prefix.end());
    delivery.ranks_only.clear();
  }
  plan.command = deliver(argv, launcher, delivery, launch_environment(options, launcher, plan, environment));
  if (options.settings_only && plan.preloaded && plan.command.argv != options.command) {
    plan.diagnostics.push_back({Severity::warning,
                                "preload-not-exported",
                                "LD_PRELOAD is not among the settings, since it would trace the launcher too",
                                {},
                                "start the program as: " + shell_join(plan.command.argv)});
  }
  for (const auto& [name, value] : plan.command.environment.value_or(Environment())) {
    if (delivery.everywhere.count(name) != 0 || value_of(environment, name) != value) plan.settings[name] = value;
  }
  return plan;
}

}  // namespace dft::probe
