#include "probe/install/install.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "probe/check/check.h"
#include "probe/install/prefix.h"
#include "probe/install/proof.h"
#include "probe/install/sdist.h"
#include "support/kit.h"
#include "support/table.h"

namespace dft::probe::installer {
namespace {

namespace fs = std::filesystem;

fs::path cache_folder() {
  return kit_cache_folder().value_or(fs::temp_directory_path()) / "install";
}

std::string describe_choice(const std::optional<IoLibrary>& library,
                            const std::optional<WrapperSet>& wrappers) {
  if (!library) return "left out";
  if (!wrappers) return "left out: no wrappers fit " + library->name();
  return fmt::format("{} in {}, with the wrappers for {}", library->name(), library->path,
                     wrappers->release.text());
}

// One run of the command.
class Installer {
 public:
  Installer(const InstallOptions& options, const InstallProgress& progress)
      : options_(options),
        progress_(progress),
        launcher_(split_command(options.launcher)),
        work_("dft-install", folder_for_programs()) {}

  Installation run() {
    try {
      find_or_build();
    } catch (const InstallError& error) {
      result_.diagnostics.push_back(error.diagnostic());
    }
    return result_;
  }

 private:
  void find_or_build() {
    release_ = options_.sdist.empty() ? std::string(usual_release)
                                      : release_of(fs::absolute(options_.sdist));
    recipe_.site = survey(options_.survey, work_.path());
    recipe_.sources = work_.path() / "sources";
    recipe_.work = work_.path();
    result_.diagnostics = recipe_.site.notes;
    record_ = make_record(release_, recipe_.site);
    prefix_ = choose_prefix();

    result_.was_there = is_installed();
    if (!result_.was_there) {
      const BuildLock lock(prefix_, cache_folder(), progress_);
      // Another run may have finished it while we waited for the lock.
      result_.was_there = is_installed();
      if (!result_.was_there) build_and_publish();
    }
    if (options_.prefix.empty()) make_current(prefix_);
    result_.install = locate_in(prefix_).install;
    const auto taken = locate_in({}).install;
    result_.is_taken = taken && result_.install && same_file(taken->core, result_.install->core);
  }

  // An empty root asks for the usual search.
  Location locate_in(const fs::path& root) const {
    return locate({options_.dft_config, root.string()}, work_.path());
  }

  // The resolver knows where it searches, and which paths a build's flags can carry.
  fs::path choose_prefix() const {
    auto named = options_.prefix.empty() ? fs::path(folder_name(recipe_.site, record_))
                                         : fs::absolute(options_.prefix);
    // Drop a final "/" or "/.".
    while (named.has_relative_path() && (!named.has_filename() || named.filename() == ".")) {
      named = named.parent_path();
    }
    const auto answer =
        run_captured(Command({options_.dft_config, "--build-prefix", named.string()}));
    if (answer.ok()) return first_line(answer.out);
    throw InputError(Diagnostic(DiagnosticId::unusable_path, "DFTracer cannot be installed there",
                                split(answer.err, '\n'), "name another folder with --prefix"));
  }

  bool is_installed() const {
    if (!holds(prefix_, record_)) return false;
    const auto found = locate_in(prefix_).install;
    return found &&
           std::all_of(options_.survey.with.begin(), options_.survey.with.end(),
                       [&](const auto& feature) { return has_word(found->features, feature); });
  }

  void build_and_publish() {
    // With the same record, a required feature was left out before, and choosing the wrappers will
    // say why.
    if (!holds(prefix_, record_)) require_free(prefix_);
    require_build_tools();
    const auto cache = cache_folder();
    Log log(cache / fmt::format("{}-{}.log", prefix_.filename().string(), getpid()), progress_);
    result_.log = log.file().string();

    const fs::path sdist =
        options_.sdist.empty() ? download_sdist(cache, log) : fs::absolute(options_.sdist);
    unpack(sdist, recipe_.sources, log);
    choose_wrappers();
    require_free(prefix_);
    announce(log);
    rehearse(recipe_, launcher_, log);
    build(recipe_, log);

    log.say("proving the install");
    const Staging staging(prefix_);
    copy_results(recipe_, staging.path());
    result_.proved_events = prove(recipe_, check_staged(staging.path()), launcher_, log);
    staging.publish(record_);
  }

  // A library that the user did not ask for is left out if nothing fits it, as long as the other
  // one remains.
  void choose_wrappers() {
    const Site& site = recipe_.site;
    const WrapperChoice mpi =
        site.mpi ? choose_mpi_wrappers(site, recipe_.sources) : WrapperChoice();
    const WrapperChoice hdf5 =
        site.hdf5 ? choose_hdf5_wrappers(site, recipe_.sources) : WrapperChoice();
    recipe_.mpi = mpi.wrappers;
    recipe_.hdf5 = hdf5.wrappers;
    const bool may_leave_out = options_.survey.with.empty() && (recipe_.mpi || recipe_.hdf5);
    for (const auto& fault : {mpi.fault, hdf5.fault}) {
      if (!fault) continue;
      if (!may_leave_out) throw InstallError(*fault);
      result_.diagnostics.push_back(fault->with_severity(Severity::warning));
    }
    append(result_.diagnostics, mpi.notes);
    append(result_.diagnostics, hdf5.notes);
  }

  void announce(Log& log) const {
    const auto& site = recipe_.site;
    log.say(fmt::format("installing DFTracer {}, which takes a few minutes", release_));
    Table table({Column::left(), Column::left()}, /*indent=*/2);
    table.add_row(
        {"compilers", shell_join(site.c.compiler) + ", " + shell_join(site.cxx.compiler)});
    table.add_row({"MPI", describe_choice(site.mpi, recipe_.mpi)});
    table.add_row({"HDF5", describe_choice(site.hdf5, recipe_.hdf5)});
    // The user can still stop, and need not learn of a mistyped HDF5_ROOT after the build.
    for (const auto& note : site.notes) {
      table.add_row({"cause", note.message});
      for (const auto& line : note.evidence) table.add_row({"", line});
      table.add_row({"help", note.help});
    }
    table.add_row({"prefix", prefix_.string()});
    table.add_row({"log", log.file().string()});
    for (const std::string& line : split(table.render(), '\n')) log.say(line);
  }

  // What plain dft-probe checks: both languages, annotations and POSIX events.
  Install check_staged(const fs::path& staged) const {
    CheckOptions wanted;
    wanted.locate.dft_config = options_.dft_config;
    wanted.locate.root = staged.string();
    wanted.cc = shell_join(recipe_.site.c.compiler);
    wanted.cxx = shell_join(recipe_.site.cxx.compiler);
    wanted.work_dir = work_.path().string();
    const Check checked = check(wanted);
    if (const Diagnostic* fault = first_error(checked.diagnostics)) throw InstallError(*fault);
    return locate_in(staged).install.value();
  }

  const InstallOptions& options_;
  const InstallProgress& progress_;
  Words launcher_;
  TemporaryFolder work_;
  std::string release_;
  std::string record_;
  fs::path prefix_;
  Recipe recipe_;

  Installation result_;
};

}  // namespace

Installation install_dftracer(const InstallOptions& options, const InstallProgress& progress) {
  return Installer(options, progress).run();
}

}  // namespace dft::probe::installer
