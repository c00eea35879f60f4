#include "probe/run/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "dftracer/launchers.h"
#include "dftracer/settings.h"
#include "probe/base/settings.h"
#include "probe/run/delivery.h"
#include "probe/run/libraries.h"

namespace dft::probe {
namespace {

namespace fs = std::filesystem;
namespace variable = dftracer::variable;

std::string new_run_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

bool is_one_of_several_ranks(const Environment& environment) {
  return std::any_of(std::begin(dftracer::launchers), std::end(dftracer::launchers),
                     [&](const auto& launcher) {
                       return launcher.size != nullptr &&
                              whole_number(value_of(environment, launcher.size)).value_or(0) > 1;
                     });
}

// DFTracer copies the log file's name into its closing record, and escapes nothing.
bool breaks_json(const std::string& text) {
  return std::any_of(text.begin(), text.end(),
                     [](unsigned char byte) { return byte < ' ' || byte == '"' || byte == '\\'; });
}

class Planner {
 public:
  explicit Planner(const RunOptions& options)
      : options_(options), kit_(find_kit_files(options.locate.dft_config)) {
    plan_.options = options;
    plan_.id = new_run_id();
    plan_.users_environment = without_recorded_changes(current_environment());
  }

  RunPlan plan() && {
    require_writable_page(options_.report);
    plan_.diagnostics = find_absent_sources(options_.report);
    examine_command();
    if (options_.no_guard) {
      use_dftracers_interceptors();
    } else {
      use_guard();
    }
    warn_of_settings();
    if (has_error(plan_.diagnostics)) return std::move(plan_);

    add_settings(reserve_folder());
    plan_.environment =
        with_record_of_changes(deliver(delivery_, kit_.forwarder, users()), users());
    list_exports();
    if (options_.settings_only) plan_.folder->keep();
    return std::move(plan_);
  }

 private:
  const Environment& users() const { return plan_.users_environment; }

  // DFTRACER_INIT=PRELOAD is DFTracer's own way to ask for what --preload does.
  bool is_preload_wanted() const {
    return options_.preload || value_of(users(), variable::init) == "PRELOAD";
  }

  // Null if the command names no program that is linked with DFTracer.
  const Program* first_linked_program() const {
    for (const Program& program : plan_.programs) {
      if (program.linked()) return &program;
    }
    return nullptr;
  }

  void examine_command() {
    plan_.programs = find_programs(options_.command, users());
    append(plan_.diagnostics, judge_command(options_.command, plan_.programs));
    plan_.inside_a_rank = is_one_of_several_ranks(users());
    if (!plan_.inside_a_rank) return;
    plan_.diagnostics.push_back(
        {DiagnosticId::inside_a_rank,
         "this is one rank of a job, so each rank gets its own folder and verdict"});
  }

  void use_guard() {
    if (!read_elf(kit_.guard).loadable()) {
      throw InputError(DiagnosticId::kit_incomplete,
                       "the guard is missing or damaged: " + kit_.guard);
    }
    if (is_plain_path(kit_.guard)) {
      delivery_.list_items["LD_PRELOAD"] = kit_.guard;
    } else {
      // LD_PRELOAD is split at spaces, and the search path is not.
      delivery_.list_items["LD_PRELOAD"] = file_name(kit_.guard);
      delivery_.list_items["LD_LIBRARY_PATH"] = fs::path(kit_.guard).parent_path().string();
    }
    // gcc's AddressSanitizer otherwise refuses to start behind a preloaded library.
    delivery_.list_items["ASAN_OPTIONS"] = "verify_asan_link_order=0";
    delivery_.settings[variable::run] = plan_.id;
    if (options_.every_call) delivery_.settings[variable::every_call] = "1";
    plan_.preloaded = is_preload_wanted();
    if (!plan_.preloaded) return;
    delivery_.settings[variable::all] = "1";
    const auto core = find_core_to_load(options_.locate);
    append(plan_.diagnostics, core.diagnostics);
    if (core.paths.empty()) return;
    plan_.cores_mpi = core.mpi;
    delivery_.settings[variable::core] = join(core.paths, ":");
    delivery_.settings[variable::core_needs] = join(core.needs, ":");
    delivery_.settings[variable::core_layers] = join(core.layers, ",");
  }

  // Without the guard, only DFTracer's preload library traces a program that does not call both
  // INIT and FINI.
  void use_dftracers_interceptors() {
    plan_.preloaded = preloads_dftracer(users());
    if (plan_.preloaded) return;
    const Program* linked = first_linked_program();
    const LoadMap* map = linked != nullptr && linked->map ? &*linked->map : nullptr;
    const bool lacks_init_or_fini = map != nullptr && linked->is_first_word &&
                                    map->root.has_symbols && !find_calls(*map).starts_and_ends();
    if (!is_preload_wanted() && !lacks_init_or_fini) return;

    const std::string linked_core = map != nullptr ? map->core()->file.path : "";
    const Preloads preload = find_preload(options_.locate, linked_core);
    append(plan_.diagnostics, preload.diagnostics);
    plan_.preloaded = !preload.paths.empty();
    if (!plan_.preloaded) return;
    delivery_.list_items["LD_PRELOAD"] = join(preload.paths, ":");
    // Without a launcher, Open MPI starts a daemon that would be traced too. Only MPI_Comm_spawn
    // needs it.
    if (lacks_init_or_fini) delivery_.settings["OMPI_MCA_ess_singleton_isolated"] = "1";
  }

  void warn_of_settings() {
    auto settings = deliver_here(delivery_, users());
    // The log file's folder need not exist yet, since we make it.
    settings.erase(variable::log_file);
    append(plan_.diagnostics,
           judge_settings(settings, options_.no_guard ? Tracer::dftracer : Tracer::guard));
  }

  // Returns the path with which each trace's name begins. It is absolute, since the job may change
  // directory.
  std::string reserve_folder() {
    const fs::path users_stem = value_of(users(), variable::log_file);
    const bool by_default = options_.out.empty() && users_stem.empty();
    fs::path wanted = by_default ? "traces" : options_.out;
    if (wanted.empty()) wanted = users_stem.has_parent_path() ? users_stem.parent_path() : ".";
    using Placement = TraceFolder::Placement;
    plan_.folder = std::make_unique<TraceFolder>(
        wanted, by_default ? Placement::numbered : Placement::direct_if_free);
    const auto& folder = plan_.folder->path();
    if (!by_default && folder != wanted) {
      plan_.diagnostics.push_back(
          {DiagnosticId::earlier_run,
           fmt::format("{} holds another run or other folders, so this one goes to {}",
                       wanted.string(), folder.string())});
    }
    const fs::path name = users_stem.has_filename() ? users_stem.filename() : "trace";
    std::string stem = fs::absolute(folder) / name;
    if (options_.no_guard && breaks_json(stem)) {
      throw InputError(DiagnosticId::unusable_path,
                       "DFTracer would write a broken trace under the name " + stem,
                       "name a folder without quotes, backslashes or tabs with --out");
    }
    return stem;
  }

  // Under the guard, DFTracer's settings serve pydftracer, and a program that the guard does not
  // reach.
  void add_settings(const std::string& stem) {
    auto settings = complete_trace_settings(stem);
    if (options_.no_guard && plan_.preloaded) settings[variable::init] = "PRELOAD";
    for (const auto& [name, value] : users()) {
      if (starts_with(name, variable::prefix) && name != variable::log_file) settings[name] = value;
    }
    if (!options_.no_guard) settings[variable::stem] = stem;
    delivery_.settings.merge(settings);
  }

  void list_exports() {
    const Environment current = current_environment();
    for (const auto& [name, value] : plan_.environment) {
      // All of ours are listed, since the lines may be kept for another shell.
      const bool ours = delivery_.settings.count(name) != 0 || value_of(users(), name) != value;
      if (ours || value_of(current, name) != value) plan_.exports[name] = value;
    }
    for (const auto& [name, value] : current) {
      if (plan_.environment.count(name) == 0) plan_.unsets.push_back(name);
    }
  }

  const RunOptions& options_;
  KitFiles kit_;
  Delivery delivery_;
  RunPlan plan_;
};

}  // namespace

RunPlan plan_run(const RunOptions& options) { return Planner(options).plan(); }

}  // namespace dft::probe
