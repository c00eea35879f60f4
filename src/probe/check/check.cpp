#include "probe/check/check.h"

#include <fmt/format.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <future>
#include <mutex>

#include "probe/base/settings.h"
#include "probe/binary/features.h"
#include "probe/check/trial.h"
#include "support/files.h"

namespace dft::probe {
namespace {

constexpr std::array<const char*, 5> language_stages{"include", "link", "load", "run", "trace"};

// A launcher's nodes rarely share /tmp with us.
std::filesystem::path parent_of_work(const CheckOptions& options) {
  if (!options.work_dir.empty()) return std::filesystem::absolute(options.work_dir);
  return options.launcher.empty() ? folder_for_programs() : std::filesystem::current_path();
}

LanguageCheck skipped_check(const Toolchain& toolchain, const std::string& reason) {
  LanguageCheck result{toolchain.language, toolchain.compiler, {}, {}, {}};
  for (const char* name : language_stages)
    result.stages.push_back({name, Outcome::skipped, reason});
  return result;
}

LanguageCheck check_language(const BuildJob& job, const Words& launcher,
                             const std::string& dft_config, std::mutex& one_launch) {
  auto result = skipped_check(job.toolchain, {});
  auto stage = result.stages.begin();
  const auto skip_rest = [&](const std::string& reason) {
    for (; stage != result.stages.end(); ++stage) stage->detail = reason;
  };
  const auto passes = [&](const Diagnostics& diagnostics, const std::string& detail) {
    append(result.diagnostics, diagnostics);
    const bool failed = has_error(diagnostics);
    const auto name = stage->name;
    *stage++ = {name, failed ? Outcome::failed : Outcome::ok, failed ? "" : detail};
    if (failed) skip_rest(name + " failed");
    return !failed;
  };

  std::filesystem::create_directory(job.folder);
  const auto build = build_test_program(job);
  if (!passes(build.reached == Built::nothing ? build.diagnostics : Diagnostics(), ""))
    return result;
  if (!passes(build.diagnostics, shell_join(job.toolchain.compiler))) return result;
  const auto program = read_elf(build.program);
  if (program.machine != own_program().machine) {
    skip_rest("built for " + program.machine + ", which this machine cannot run");
    return result;
  }

  // By itself the program costs little to start, so it runs while the loader is asked.
  auto trial = std::async(launcher.empty() ? std::launch::async : std::launch::deferred, [&] {
    std::unique_lock lock(one_launch, std::defer_lock);
    if (!launcher.empty()) lock.lock();  // An allocation may have room for one job only.
    return run_test_program(job, build.program, launcher, dft_config);
  });
  auto loading = examine_loading(program, job.environment, job.install.core);
  for (auto& diagnostic : loading.diagnostics) {
    if (diagnostic.id != DiagnosticId::missing_library ||
        value_of(job.environment, "DFTRACER_RPATH").empty() || !job.install.ldflags.empty())
      continue;
    diagnostic.help = "unset DFTRACER_RPATH, which leaves the rpath out, or add " +
                      job.install.libdir + " to LD_LIBRARY_PATH";
  }
  result.libraries = libraries_of_interest(loading.map);
  if (!passes(loading.diagnostics, "")) return result;
  const auto [ranks, run_faults] = trial.get();
  if (!passes(run_faults, job.mpi ? fmt::format("{} rank{}", ranks, ranks == 1 ? "" : "s") : ""))
    return result;
  passes(check_test_trace(job, ranks), job.mpi ? "each rank's own event, its tag and a POSIX event"
                                               : "its own event, its tag and a POSIX event");
  return result;
}

// A stage fails if it fails for one language, and passes only for those that it ran for.
Stage merged_stage(const std::vector<LanguageCheck>& languages, std::size_t index) {
  for (const auto outcome : {Outcome::failed, Outcome::ok}) {
    Words parts;
    Words details;
    for (const auto& language : languages) {
      const auto& stage = language.stages[index];
      if (stage.outcome != outcome) continue;
      parts.push_back(title_of(language.language));
      details.push_back(stage.detail);
    }
    if (parts.empty()) continue;
    const bool shared = details.front() == details.back();
    for (std::size_t at = 0; !shared && at < parts.size(); ++at)
      parts[at] += " (" + details[at] + ")";
    return {language_stages.at(index), outcome,
            join(parts, ", ") + (shared && !details.front().empty() ? ": " + details.front() : "")};
  }
  return languages.front().stages[index];
}

void add_once(Diagnostics& diagnostics, const Diagnostics& more) {
  for (const auto& one : more) {
    const auto same = [&](const Diagnostic& other) {
      return other.id == one.id && other.message == one.message;
    };
    if (std::none_of(diagnostics.begin(), diagnostics.end(), same)) diagnostics.push_back(one);
  }
}

Stage locate_stage(const CheckOptions& options, const std::filesystem::path& work, Check& result) {
  auto location = locate(options.locate, work);
  result.install = std::move(location.install);
  result.diagnostics = std::move(location.diagnostics);
  if (!result.install) return {"locate", Outcome::failed, ""};
  const auto& install = *result.install;
  const auto core = read_elf(install.core);
  // Another machine's core may be just what a cross compiler needs.
  const auto damage = unusable_library(core, core.machine);
  append(result.diagnostics, damage ? Diagnostics{*damage} : check_features(core, options.require));
  return {"locate", result.ok() ? Outcome::ok : Outcome::failed,
          fmt::format("DFTracer {}{}{} in {} (from {})", install.version,
                      install.version_exact ? "" : " or later",
                      install.features.empty() ? "" : " with " + join(install.features, " and "),
                      install.location, install.origin)};
}

}  // namespace

std::filesystem::path folder_for_programs() {
  std::error_code missing;
  const auto temporary = std::filesystem::temp_directory_path(missing);
  struct statvfs mount {};
  const bool usable =
      !missing && statvfs(temporary.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) == 0;
  return usable ? std::filesystem::absolute(temporary) : std::filesystem::current_path();
}

Check check(const CheckOptions& options) {
  const auto environment = current_environment();
  const auto launcher = split_command(options.launcher);
  std::vector<Toolchain> toolchains;
  for (const auto language : {Language::c, Language::cxx}) {
    if (!options.languages.empty() &&
        std::count(options.languages.begin(), options.languages.end(), language) == 0)
      continue;
    toolchains.push_back(
        choose_toolchain(language, options.cc, options.cxx, !launcher.empty(), environment));
  }
  const auto parent = parent_of_work(options);
  if (access(parent.c_str(), W_OK | X_OK) != 0) {
    throw InputError(DiagnosticId::unwritable_file,
                     fmt::format("cannot build in {}: {}", parent.string(),
                                 std::generic_category().message(errno)),
                     "name a folder that exists, and that you may write, with --work-dir");
  }
  const TemporaryFolder work("dft-probe", parent);
  Check result;
  // What --keep leaves must be where the printed commands say.
  const auto folder = options.keep ? work.path().string() + ".kept" : work.path().string();
  if (options.keep && std::filesystem::create_directory(folder, work.path()))
    result.kept_folder = folder;
  result.stages.push_back(locate_stage(options, folder, result));

  std::mutex one_launch;
  std::vector<std::future<LanguageCheck>> checks;
  for (const auto& toolchain : toolchains) {
    const auto policy =
        &toolchain == toolchains.data() ? std::launch::deferred : std::launch::async;
    checks.push_back(std::async(
        policy, [&, usable = result.ok() ? result.install : std::nullopt, tools = &toolchain] {
          if (!usable) return skipped_check(*tools, "locate failed");
          if (tools->language == Language::cxx && options.languages.empty() && !tools->named &&
              !find_program(tools->compiler.front())) {
            auto skipped = skipped_check(*tools, "no C++ compiler");
            skipped.diagnostics.push_back(
                Diagnostic(DiagnosticId::compiler_missing,
                           "C++ was not checked: there is no " + tools->compiler.front(), {},
                           "name a C++ compiler with --cxx, or ask for --lang c")
                    .with_severity(Severity::warning));
            return skipped;
          }
          const auto own_folder =
              std::filesystem::path(folder) / (tools->language == Language::c ? "c" : "cxx");
          return check_language(
              {*usable, *tools, own_folder, !launcher.empty(), options.locate.timeout, environment},
              launcher, options.locate.dft_config, one_launch);
        }));
  }
  for (auto& pending : checks) result.languages.push_back(pending.get());
  for (std::size_t index = 0; index < language_stages.size(); ++index)
    result.stages.push_back(merged_stage(result.languages, index));
  for (const auto& language : result.languages) add_once(result.diagnostics, language.diagnostics);
  append(result.diagnostics, judge_settings(environment));
  return result;
}

}  // namespace dft::probe
