#include <fmt/format.h>

#include <algorithm>

#include "probe/preload.h"
#include "probe/run.h"
#include "probe/run_warnings.h"
#include "probe/settings.h"
#include "probe/symbols.h"
#include "probe/zlib_clash.h"

namespace dft::probe {
namespace {

class Planner {
 public:
  explicit Planner(const RunOptions& options)
      : options_(options),
        argv_(options.command),
        environment_(without_our_exports(current_environment())),
        launcher_(find_launcher(argv_)),
        parts_(find_parts(argv_, launcher_, environment_)),
        assignments_(find_assignments(argv_, parts_, environment_)) {
    plan_.users_settings = environment_;
    for (const auto& assignment : assignments_) plan_.users_settings[assignment.name] = assignment.value;
  }

  RunPlan plan() && {
    plan_.launched = launcher_.kind != LauncherKind::none;
    plan_.ranks = plan_.launched ? rank_count(argv_, launcher_) : 1;
    for (const auto& part : parts_) plan_.programs.push_back({part.path, part.linked()});
    plan_.annotated = std::any_of(parts_.begin(), parts_.end(), [](const Part& part) {
      return !part.map || !part.linked() || find_calls(*part.map).any();
    });
    plan_.diagnostics = judge_command(parts_, launcher_, environment_);
    if (!has_error(plan_.diagnostics)) choose_preload();
    warn_of_settings();
    if (has_error(plan_.diagnostics)) return std::move(plan_);

    Delivery delivery{tracing_settings(), {}};
    if (plan_.preloaded()) place_preload(delivery);
    plan_.command = deliver(argv_, launcher_, delivery, launch_environment());
    plan_.settings = changes_to(plan_.command.environment.value_or(Environment()), environment_, delivery.everywhere);
    for (const auto& [name, value] : current_environment()) {
      if (environment_.count(name) == 0 && plan_.settings.count(name) == 0) plan_.obsolete.push_back(name);
    }
    if (options_.settings_only && plan_.preloaded()) warn_of_preload_in_a_script();
    return std::move(plan_);
  }

 private:
  void choose_preload() {
    const auto& settings = plan_.users_settings;
    const LoadMap* needy = nullptr;
    const Library* core = nullptr;
    for (const auto& part : parts_) {
      if (!part.map || !part.linked() || needy != nullptr) continue;
      core = part.map->core();
      if (part.map->root.has_symbols && !find_calls(*part.map).starts_and_ends()) needy = &*part.map;
    }
    const auto init = settings.find("DFTRACER_INIT");
    if (init != settings.end() && init->second != "PRELOAD") {
      if (options_.preload || needy != nullptr) {
        plan_.diagnostics.push_back({Severity::warning,
                                     "harmful-setting",
                                     "DFTRACER_INIT=" + shell_quote(init->second) +
                                         " rules out preloading, which this program needs for a whole trace",
                                     {},
                                     "unset DFTRACER_INIT"});
      }
      return;
    }
    if (preloads_dftracer(settings) || (init == settings.end() && !options_.preload && needy == nullptr)) return;

    auto [libraries, faults] = find_preload(options_.locate, core != nullptr ? core->file.path : "");
    append(plan_.diagnostics, faults);
    if (libraries.empty()) return;
    if (core != nullptr && options_.preload) {
      plan_.diagnostics.push_back({Severity::note,
                                   "preloaded",
                                   "the program is linked with DFTracer, so that install's library is preloaded",
                                   {libraries.front()}});
    } else if (needy != nullptr) {
      plan_.diagnostics.push_back(
          {Severity::note, "preloaded",
           fmt::format("{} never calls {}, so DFTracer's preload library starts and ends its trace", needy->root.path,
                       find_calls(*needy).init ? "FINI" : "INIT")});
    }
    append(libraries, split(value_of(settings, "LD_PRELOAD"), ':'));
    plan_.preload = join(libraries, ":");
  }

  void warn_of_settings() {
    auto settings = plan_.users_settings;
    settings.erase("DFTRACER_LOG_FILE");  // Its folder is made.
    if (plan_.preloaded()) settings["LD_PRELOAD"] = plan_.preload;
    append(plan_.diagnostics, judge_settings(settings));
  }

  // Makes the folder, and returns the value of DFTRACER_LOG_FILE.
  std::string reserve_folder() {
    const std::filesystem::path users_stem = value_of(plan_.users_settings, "DFTRACER_LOG_FILE");
    const bool by_default = options_.out.empty() && users_stem.empty();
    std::filesystem::path wanted = by_default ? "traces" : options_.out;
    if (wanted.empty()) wanted = users_stem.has_parent_path() ? users_stem.parent_path() : ".";
    plan_.folder = std::make_unique<TraceFolder>(wanted, by_default);
    const auto& folder = plan_.folder->path();
    if (!by_default && folder != wanted) {
      plan_.diagnostics.push_back(
          {Severity::note, "earlier-run",
           fmt::format("{} holds another run, so this one goes to {}", wanted.string(), folder.string())});
    }
    // Absolute, since the program or its launcher may change directory.
    return (std::filesystem::absolute(folder) / (users_stem.has_filename() ? users_stem.filename() : "trace")).string();
  }

  void reassign(std::string_view name, const std::string& value) {
    for (const auto& assignment : assignments_) {
      if (assignment.name == name) argv_[assignment.index] = assignment.before_value + value;
    }
  }

  void avoid_zlib_clash(Environment& settings) {
    const std::string variable = "DFTRACER_TRACE_COMPRESSION";
    const bool preloaded = plan_.preloaded() || preloads_dftracer(plan_.users_settings);
    for (const auto& part : parts_) {
      auto clash = part.map ? find_zlib_clash(*part.map, preloaded) : std::nullopt;
      if (!clash) continue;
      if (plan_.users_settings.count(variable) == 0) {
        settings[variable] = "0";
        plan_.diagnostics.push_back(
            {Severity::note, "zlib-clash",
             "the program has a function with one of zlib's names, so the trace is not compressed (" + variable + "=0)",
             clash->evidence});
      } else if (value_of(plan_.users_settings, variable) == "1") {
        plan_.diagnostics.push_back(std::move(*clash));
      }
    }
  }

  Environment tracing_settings() {
    const auto stem = reserve_folder();
    auto settings = complete_trace_settings(stem);
    if (plan_.preloaded() || preloads_dftracer(plan_.users_settings)) settings["DFTRACER_INIT"] = "PRELOAD";
    avoid_zlib_clash(settings);
    // With several programs, a setting in the command may be meant for one alone.
    for (const auto& [name, value] : parts_.size() > 1 ? environment_ : plan_.users_settings) {
      if (starts_with(name, "DFTRACER_") && name != "DFTRACER_LOG_FILE") settings[name] = value;
    }
    reassign("DFTRACER_LOG_FILE", stem);
    return settings;
  }

  // Set just before the program, LD_PRELOAD spares wrappers, whose exec would leave an empty trace, and the rest of a
  // batch script.
  void place_preload(Delivery& delivery) {
    const Environment setting{{"LD_PRELOAD", plan_.preload}};
    const bool wrapped =
        std::any_of(parts_.begin(), parts_.end(), [](const Part& part) { return part.program != part.start; });
    const bool fits_env = std::none_of(parts_.begin(), parts_.end(),
                                       [this](const Part& part) { return contains(argv_[part.program], "="); });
    if (parts_.empty() || !fits_env || !(wrapped || (options_.settings_only && !plan_.launched))) {
      reassign("LD_PRELOAD", plan_.preload);
      delivery.ranks_only = setting;
      return;
    }
    for (auto part = parts_.rbegin(); part != parts_.rend(); ++part) set_for_program(argv_, part->program, setting);
  }

  Environment launch_environment() const {
    auto environment = environment_;
    if (options_.settings_only && launcher_.kind == LauncherKind::open_mpi &&
        std::count(argv_.begin(), argv_.end(), "-x") == 0) {
      environment.emplace("OMPI_MCA_mca_base_env_list", "");
    }
    // Without a launcher, Open MPI starts a daemon that would be traced too. Only MPI_Comm_spawn needs it.
    const auto may_go_without = [](const Part& part) {
      return part.map && std::none_of(part.map->root.imported.begin(), part.map->root.imported.end(), spawns_ranks);
    };
    if (plan_.preloaded() && !plan_.launched && std::any_of(parts_.begin(), parts_.end(), may_go_without)) {
      environment.emplace("OMPI_MCA_ess_singleton_isolated", "1");
    }
    return environment;
  }

  void warn_of_preload_in_a_script() {
    if (plan_.settings.count("LD_PRELOAD") != 0) {
      plan_.diagnostics.push_back(
          {Severity::warning,
           "harmful-setting",
           "with LD_PRELOAD exported, every later command of the script is traced",
           {},
           "unset LD_PRELOAD after the program, or name the program: --print-env --preload -- ./app"});
    } else if (plan_.command.argv != options_.command) {
      plan_.diagnostics.push_back(
          {Severity::warning,
           "preload-not-exported",
           "the program needs LD_PRELOAD, which is not exported since it would trace other commands too",
           {},
           "start the program as: " + shell_join(plan_.command.argv)});
    }
  }

  const RunOptions& options_;
  Words argv_;
  Environment environment_;
  Launcher launcher_;
  std::vector<Part> parts_;
  std::vector<Assignment> assignments_;
  RunPlan plan_;
};

}  // namespace

RunPlan plan_run(const RunOptions& options) { return Planner(options).plan(); }

}  // namespace dft::probe
