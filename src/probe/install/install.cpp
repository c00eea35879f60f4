#include "probe/install/install.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "probe/check/check.h"
#include "probe/install/prefix.h"
#include "probe/install/proof.h"
#include "probe/install/source.h"
#include "support/json.h"
#include "support/kit.h"

namespace dft::probe::installer {
namespace {

namespace fs = std::filesystem;

bool has(const Words& words, std::string_view word) {
  return std::count(words.begin(), words.end(), word) != 0;
}

fs::path cache_folder() {
  return kit_cache_folder().value_or(fs::temp_directory_path()) / "install";
}

// One run of the command.
class Installer {
 public:
  Installer(const InstallOptions& options, const Progress& progress)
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
    recipe_ = {
        survey(options_.survey, work_.path()), {}, {}, work_.path() / "sources", work_.path()};
    result_.diagnostics = recipe_.site.notes;
    record_ = make_record(release_, recipe_.site);
    prefix_ = choose_prefix();

    result_.was_there = is_installed();
    if (!result_.was_there) {
      const BuildLock lock(prefix_, cache_folder(), progress_);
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
    LocateOptions where;
    where.dft_config = options_.dft_config;
    where.root = root.string();
    return locate(where, work_.path());
  }

  // The resolver knows where it searches, and which paths a build's flags can carry.
  fs::path choose_prefix() const {
    auto named = options_.prefix.empty() ? fs::path(folder_name(recipe_.site, record_))
                                         : fs::absolute(options_.prefix);
    while (named.has_relative_path() && (!named.has_filename() || named.filename() == "."))
      named = named.parent_path();
    const auto answer =
        run_captured(Command({options_.dft_config, "--build-prefix", named.string()}));
    if (answer.ok()) return answer.out.substr(0, answer.out.find('\n'));
    throw InputError(Diagnostic(DiagnosticId::unusable_path, "DFTracer cannot be installed there",
                                split(answer.err, '\n'), "name another folder with --prefix"));
  }

  bool is_installed() const {
    if (!holds(prefix_, record_)) return false;
    const auto found = locate_in(prefix_).install;
    return found && std::all_of(options_.survey.with.begin(), options_.survey.with.end(),
                                [&](const auto& feature) { return has(found->features, feature); });
  }

  void build_and_publish() {
    // With the same record, a required feature was left out before, and choosing the wrappers will
    // say why.
    if (!holds(prefix_, record_)) require_free(prefix_);
    require_build_tools();
    const auto cache = cache_folder();
    Log log(cache / fmt::format("{}-{}.log", prefix_.filename().string(), getpid()), progress_);
    result_.log = log.file().string();

    unpack(options_.sdist.empty() ? download_sdist(cache, log) : fs::absolute(options_.sdist),
           recipe_.sources, log);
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
    Diagnostics faults;
    const auto take = [&](const Choice& choice) {
      append(choice.wrappers ? substitutions_ : faults, choice.diagnostics);
      return choice.wrappers;
    };
    if (recipe_.site.mpi) recipe_.mpi = take(choose_mpi_wrappers(recipe_.site, recipe_.sources));
    if (recipe_.site.hdf5) recipe_.hdf5 = take(choose_hdf5_wrappers(recipe_.site, recipe_.sources));
    for (auto& fault : faults) {
      if (!options_.survey.with.empty() || (!recipe_.mpi && !recipe_.hdf5))
        throw InstallError(fault);
      fault.severity = Severity::warning;
    }
    append(result_.diagnostics, faults);
    append(result_.diagnostics, substitutions_);
  }

  void announce(Log& log) const {
    const auto library_line = [](const std::optional<IoLibrary>& library,
                                 const std::optional<WrapperSet>& wrappers) {
      if (!library) return std::string("left out");
      if (!wrappers) return "left out: no wrappers fit " + library->name();
      return fmt::format("{} in {}, with the wrappers for {}", library->name(), library->path,
                         wrappers->release.text());
    };
    const auto& site = recipe_.site;
    log.say(fmt::format("installing DFTracer {}, which takes a few minutes", release_));
    log.say(fmt::format("  compilers  {}, {}", shell_join(site.c.compiler),
                        shell_join(site.cxx.compiler)));
    log.say("  MPI        " + library_line(site.mpi, recipe_.mpi));
    log.say("  HDF5       " + library_line(site.hdf5, recipe_.hdf5));
    // The user can still stop, and need not learn of a mistyped HDF5_ROOT after the build.
    for (const auto& note : site.notes) {
      log.say("  cause      " + note.message);
      for (const auto& line : note.evidence) log.say("             " + line);
      log.say("  help       " + note.help);
    }
    log.say("  prefix     " + prefix_.string());
    log.say("  log        " + log.file().string());
  }

  // What plain dft-probe checks: both languages, annotations and POSIX events.
  Install check_staged(const fs::path& staged) const {
    CheckOptions wanted;
    wanted.locate.dft_config = options_.dft_config;
    wanted.locate.root = staged.string();
    wanted.cc = shell_join(recipe_.site.c.compiler);
    wanted.cxx = shell_join(recipe_.site.cxx.compiler);
    wanted.work_dir = work_.path().string();
    for (const auto& diagnostic : check(wanted).diagnostics) {
      if (diagnostic.severity == Severity::error) throw InstallError(diagnostic);
    }
    return locate_in(staged).install.value();
  }

  const InstallOptions& options_;
  const Progress& progress_;
  Words launcher_;
  TemporaryFolder work_;
  std::string release_;
  std::string record_;
  fs::path prefix_;
  Recipe recipe_;
  Diagnostics substitutions_;
  Installation result_;
};

}  // namespace

Installation install_dftracer(const InstallOptions& options, const Progress& progress) {
  return Installer(options, progress).run();
}

std::string to_text(const Installation& installation, Style style) {
  if (!installation.install) return {};
  const auto& install = *installation.install;
  auto text =
      style.paint(Colour::green, installation.was_there ? "already installed" : "installed") +
      printable(fmt::format(": DFTracer {} with {} in {}", install.version,
                            join(install.features, " and "), install.prefix)) +
      "\n";
  if (!installation.was_there)
    text +=
        "proved: a test program's trace holds " + join(installation.proved_events, " and ") + "\n";
  if (installation.is_taken)
    return text + "next: builds in this environment now take it; configure and link again\n";
  return text + "next: export DFTRACER_ROOT=" + printable(shell_quote(install.prefix)) +
         ", then configure and link again\n";
}

std::string to_json_text(const Installation& installation) {
  const auto& install = installation.install;
  auto document = json_document("dft-probe/install");
  document["ok"] = !has_error(installation.diagnostics);
  document["prefix"] = install ? Json(install->prefix) : Json();
  document["version"] = install ? Json(install->version) : Json();
  document["features"] = install ? install->features : Words();
  document["was_there"] = installation.was_there;
  document["taken"] = installation.is_taken;
  document["proved_events"] = installation.proved_events;
  document["log"] = installation.log.empty() ? Json() : Json(installation.log);
  document["diagnostics"] = installation.diagnostics;
  return json_text(document);
}

}  // namespace dft::probe::installer
