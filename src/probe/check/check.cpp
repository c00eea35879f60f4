#include "probe/check/check.h"

#include <fmt/format.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <future>
#include <mutex>

#include "dftracer/layers.h"
#include "probe/base/settings.h"
#include "probe/check/test_program.h"
#include "probe/run/libraries.h"
#include "support/files.h"

namespace dft::probe {
namespace {

namespace fs = std::filesystem;

// ---- The stage locate

// The resolver says which features the core records. This adds the reason for one that it does not:
// the core was built without the library, or for a release that it has no wrappers for.
Diagnostics explain_absent_features(const Install& install, const ElfFile& core,
                                    const Words& required) {
  Diagnostics diagnostics;
  for (const auto& layer : dftracer::layers) {
    if (!has_word(io_features, layer.name) || has_word(install.features, layer.name)) continue;
    const bool is_required = has_word(required, layer.name);
    if (core.defines(layer.symbol)) {
      const Diagnostic idle(
          DiagnosticId::feature_not_intercepted,
          fmt::format("this DFTracer was built with {0}, but would record no {0} call",
                      layer.title),
          {fmt::format("{} has no wrappers: it does not know that {} release", core.path,
                       layer.title)});
      diagnostics.push_back(is_required ? idle : idle.with_severity(Severity::warning));
    } else if (is_required) {
      diagnostics.push_back({DiagnosticId::feature_missing,
                             fmt::format("this DFTracer was built without {}", layer.title),
                             {core.path}});
    }
  }
  return diagnostics;
}

Diagnostics judge_install(const Install& install, const Words& required) {
  const ElfFile core = read_elf(install.core);
  // The machine is not judged here, since another machine's core may be what a cross build needs.
  if (const auto damage = unusable_library(core, core.machine)) return {*damage};
  return explain_absent_features(install, core, required);
}

std::string describe_install(const Install& install) {
  std::string text = "DFTracer " + install.version;
  if (!install.version_exact) text += " or later";
  if (!install.features.empty()) text += " with " + join(install.features, " and ");
  return text + fmt::format(" in {} (from {})", install.location, install.origin);
}

// ---- The stages of one language

constexpr std::array language_stages{StageId::include, StageId::link, StageId::load, StageId::run,
                                     StageId::trace};

void skip_remaining_stages(LanguageCheck& check, const std::string& reason) {
  while (check.stages.size() < language_stages.size()) {
    check.stages.push_back({language_stages.at(check.stages.size()), Status::skipped, reason});
  }
}

// Records the stage. If it has failed, the remaining ones are skipped.
void end_stage(LanguageCheck& check, StageId stage, const Diagnostics& found,
               const std::string& detail = "") {
  append(check.diagnostics, found);
  const bool failed = has_error(found);
  check.stages.push_back({stage, status_of(found), failed ? "" : detail});
  if (failed) skip_remaining_stages(check, name_of(stage) + " failed");
}

LanguageCheck skipped_check(const Toolchain& toolchain, const std::string& reason) {
  LanguageCheck check{toolchain.language, toolchain.compiler};
  skip_remaining_stages(check, reason);
  return check;
}

// With DFTRACER_RPATH=no the resolver gives no rpath, and that explains a missing library.
void blame_omitted_rpath(const BuildJob& job, Diagnostics& load_faults) {
  if (value_of(job.environment, "DFTRACER_RPATH").empty() || !job.install.ldflags.empty()) return;
  for (Diagnostic& fault : load_faults) {
    if (fault.id != DiagnosticId::missing_library) continue;
    fault.help = fmt::format(
        "unset DFTRACER_RPATH, which leaves the rpath out, or add {} to LD_LIBRARY_PATH",
        job.install.libdir);
  }
}

// Takes the test program through its stages. Each language has a thread of its own.
class LanguageChecker {
 public:
  LanguageChecker(const CheckOptions& options, const Environment& environment)
      : options_(options), environment_(environment), launcher_(split_command(options.launcher)) {}

  std::vector<Toolchain> choose_toolchains() const {
    const auto& wanted = options_.languages;
    const CompilerChoice choice{options_.cc, options_.cxx, !launcher_.empty()};
    std::vector<Toolchain> toolchains;
    for (const Language language : {Language::c, Language::cxx}) {
      const bool is_wanted =
          wanted.empty() || std::count(wanted.begin(), wanted.end(), language) != 0;
      if (is_wanted) toolchains.push_back(choose_toolchain(language, choice, environment_));
    }
    return toolchains;
  }

  std::vector<LanguageCheck> check_all(const Install& install,
                                       const std::vector<Toolchain>& toolchains,
                                       const fs::path& work) {
    std::vector<std::future<LanguageCheck>> pending;
    pending.reserve(toolchains.size());
    for (const Toolchain& toolchain : toolchains) {
      const BuildJob job{install,
                         toolchain,
                         work / facts_of(toolchain.language).folder,
                         !launcher_.empty(),
                         options_.locate.timeout,
                         environment_};
      pending.push_back(std::async(std::launch::async, [this, job] { return check_one(job); }));
    }
    std::vector<LanguageCheck> checks;
    checks.reserve(pending.size());
    for (auto& one : pending) checks.push_back(one.get());
    return checks;
  }

 private:
  // A machine need not have a C++ compiler, unless the user asks for one.
  bool lacks_optional_compiler(const Toolchain& toolchain) const {
    return toolchain.language == Language::cxx && options_.languages.empty() && !toolchain.named &&
           !find_program(toolchain.compiler.front());
  }

  LanguageCheck check_one(const BuildJob& job) {
    const Toolchain& toolchain = job.toolchain;
    LanguageCheck check{toolchain.language, toolchain.compiler};
    if (lacks_optional_compiler(toolchain)) {
      const Diagnostic missing(DiagnosticId::compiler_missing,
                               "C++ was not checked: there is no " + toolchain.compiler.front(), {},
                               "name a C++ compiler with --cxx, or ask for --lang c");
      check.diagnostics.push_back(missing.with_severity(Severity::warning));
      skip_remaining_stages(check, "no C++ compiler");
      return check;
    }

    fs::create_directory(job.folder);
    const Build build = build_program(job, test_program_source(job));
    end_stage(check, StageId::include, build.compile_faults);
    if (has_error(check.diagnostics)) return check;
    end_stage(check, StageId::link, build.link_faults, shell_join(toolchain.compiler));
    if (has_error(check.diagnostics)) return check;

    const ElfFile program = read_elf(build.program);
    if (program.machine == own_program().machine) {
      load_and_run(job, program, check);
    } else {
      skip_remaining_stages(check,
                            "built for " + program.machine + ", which this machine cannot run");
    }
    return check;
  }

  void load_and_run(const BuildJob& job, const ElfFile& program, LanguageCheck& check) {
    // By itself the program costs little to start, so it runs while the loader is asked. A job is
    // launched only once the program is known to load.
    const auto when = job.mpi ? std::launch::deferred : std::launch::async;
    auto pending_run = std::async(when, [&] { return start(job, program.path); });

    Loading loading = examine_loading(program, job.environment, job.install.core);
    blame_omitted_rpath(job, loading.diagnostics);
    check.libraries = libraries_of_interest(loading.map);
    end_stage(check, StageId::load, loading.diagnostics);
    if (has_error(check.diagnostics)) return;

    const TestRun run = pending_run.get();
    const std::string ranks = fmt::format("{} rank{}", run.ranks, run.ranks == 1 ? "" : "s");
    end_stage(check, StageId::run, run.diagnostics, job.mpi ? ranks : "");
    if (has_error(check.diagnostics)) return;

    const std::string whose = job.mpi ? "each rank's" : "its";
    end_stage(check, StageId::trace, check_test_trace(job, run.ranks),
              whose + " own event, its tag and a POSIX event");
  }

  TestRun start(const BuildJob& job, const std::string& program) {
    if (!job.mpi) return run_test_program(job, program);
    const std::lock_guard lock(one_launch_);
    const std::string forwarder = find_kit_files(options_.locate.dft_config).forwarder;
    return launch_test_program(job, program, launcher_, forwarder);
  }

  const CheckOptions& options_;
  const Environment& environment_;
  const Words launcher_;
  // An allocation may have room for one job only.
  std::mutex one_launch_;
};

// ---- All languages together

// Gives "C, C++: 2 ranks" if the details agree, and else "C (gcc), C++ (g++)".
std::string describe_languages(Words titles, const Words& details) {
  if (details.front() != details.back()) {
    for (std::size_t at = 0; at < titles.size(); ++at) titles[at] += " (" + details[at] + ")";
    return join(titles, ", ");
  }
  if (details.front().empty()) return join(titles, ", ");
  return join(titles, ", ") + ": " + details.front();
}

// A stage fails if it fails for one language, and passes only for those that it ran for.
StageResult merged_stage(const std::vector<LanguageCheck>& languages, std::size_t index) {
  for (const Status status : {Status::failed, Status::ok}) {
    Words titles;
    Words details;
    for (const LanguageCheck& check : languages) {
      if (check.stages[index].status != status) continue;
      titles.emplace_back(facts_of(check.language).title);
      details.push_back(check.stages[index].detail);
    }
    if (!titles.empty()) {
      return {language_stages.at(index), status, describe_languages(titles, details)};
    }
  }
  return languages.front().stages[index];
}

void sum_up_languages(Check& result) {
  for (std::size_t index = 0; index < language_stages.size(); ++index) {
    result.stages.push_back(merged_stage(result.languages, index));
  }
  Diagnostics& all = result.diagnostics;
  for (const LanguageCheck& check : result.languages) {
    for (const Diagnostic& found : check.diagnostics) {
      const auto is_same = [&](const Diagnostic& other) {
        return other.id == found.id && other.message == found.message;
      };
      if (std::none_of(all.begin(), all.end(), is_same)) all.push_back(found);
    }
  }
}

fs::path parent_of_work(const CheckOptions& options) {
  if (!options.work_dir.empty()) return fs::absolute(options.work_dir);
  // A launcher's nodes rarely share /tmp with us.
  return options.launcher.empty() ? folder_for_programs() : fs::current_path();
}

void require_writable_folder(const fs::path& folder) {
  if (access(folder.c_str(), W_OK | X_OK) == 0) return;
  const std::string cause = std::generic_category().message(errno);
  throw InputError(DiagnosticId::unwritable_file,
                   fmt::format("cannot build in {}: {}", folder.string(), cause),
                   "name a folder that exists, and that you may write, with --work-dir");
}

}  // namespace

fs::path folder_for_programs() {
  std::error_code missing;
  const auto temporary = fs::temp_directory_path(missing);
  struct statvfs mount {};
  const bool usable =
      !missing && statvfs(temporary.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) == 0;
  return usable ? fs::absolute(temporary) : fs::current_path();
}

Check check(const CheckOptions& options) {
  const Environment environment = current_environment();
  LanguageChecker checker(options, environment);
  const std::vector<Toolchain> toolchains = checker.choose_toolchains();

  Check result;
  const fs::path parent = parent_of_work(options);
  require_writable_folder(parent);
  const TemporaryFolder temporary("dft-probe", parent);
  fs::path work = temporary.path();
  if (options.keep) {
    // The files cannot be moved afterwards, since the printed commands name them.
    work += ".kept";
    fs::create_directory(work, temporary.path());
    result.kept_folder = work.string();
  }

  const Location location = locate(options.locate, work);
  const auto& install = location.install;
  result.install = install;
  result.diagnostics = location.diagnostics;
  if (install) append(result.diagnostics, judge_install(*install, options.require));
  result.stages.push_back(
      {StageId::locate, status_of(result.diagnostics), install ? describe_install(*install) : ""});

  if (install && !has_error(result.diagnostics)) {
    result.languages = checker.check_all(*install, toolchains, work);
  } else {
    for (const Toolchain& toolchain : toolchains) {
      result.languages.push_back(skipped_check(toolchain, "locate failed"));
    }
  }
  sum_up_languages(result);
  append(result.diagnostics, judge_settings(environment));
  return result;
}

}  // namespace dft::probe
