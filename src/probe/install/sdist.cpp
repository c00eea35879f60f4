#include "probe/install/sdist.h"

#include <fmt/format.h>
#include <unistd.h>

#include "support/files.h"

namespace dft::probe::installer {
namespace {

namespace fs = std::filesystem;

std::string offline_advice() {
  return fmt::format(
      "on a machine with a network, "
      "run `pip download --no-deps --no-binary dftracer dftracer=={}`, "
      "and name the file with --sdist",
      usual_release);
}

// An environment made by uv has no pip of its own.
Words find_pip() {
  for (const Words& pip : {Words{"python3", "-m", "pip"}, Words{"pip3"}, Words{"pip"}}) {
    Command version(pip);
    version.argv.emplace_back("--version");
    if (run_captured(version).ok()) return pip;
  }
  throw InstallError(Diagnostic(DiagnosticId::download_failed,
                                "there is no pip to download DFTracer with", {}, offline_advice()));
}

bool is_whole_archive(const fs::path& archive) {
  return fs::exists(archive) && run_captured(Command({"tar", "-tzf", archive.string()})).ok();
}

void extract(const fs::path& archive, const fs::path& folder, Log& log) {
  fs::create_directories(folder);
  log.must_run(Command({"tar", "-xzf", archive.string(), "-C", folder.string(),
                        "--strip-components=1", "--no-same-owner"}),
               "unpacking " + archive.filename().string());
}

// The archive is named such as brahma-1.1.0.tar.gz.
fs::path bundled_archive(const fs::path& dftracer, const std::string& project) {
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(dftracer / "dependency/source", no_folder)) {
    if (starts_with(entry.path().filename().string(), project + "-")) return entry.path();
  }
  throw InputError(DiagnosticId::wrong_sdist,
                   "this release of DFTracer does not carry " + project + " in dependency/source",
                   offline_advice());
}

}  // namespace

fs::path download_sdist(const fs::path& cache, Log& log) {
  auto sdist = cache / fmt::format("dftracer-{}.tar.gz", usual_release);
  if (is_whole_archive(sdist)) return sdist;
  log.say("downloading DFTracer's source with pip");
  fs::create_directories(cache);
  const TemporaryFolder download("download", cache);
  Command pip(find_pip());
  append(pip.argv, {"download", "--no-deps", "--no-binary", "dftracer", "--dest",
                    download.path().string(), fmt::format("dftracer=={}", usual_release)});
  // pip leaves its build folders behind when it is stopped.
  const TemporaryFolder scratch("dft-pip");
  pip.environment = current_environment();
  (*pip.environment)["TMPDIR"] = scratch.path().string();
  const auto result = log.run(pip);
  const auto file = download.path() / sdist.filename();
  if (!result.ok() || !fs::exists(file)) {
    throw InstallError(Diagnostic(DiagnosticId::download_failed,
                                  "pip could not download DFTracer's source",
                                  command_evidence(pip, result), offline_advice()));
  }
  fs::rename(file, sdist);
  return sdist;
}

std::string release_of(const fs::path& sdist) {
  if (access(sdist.c_str(), R_OK) != 0) throw unreadable(sdist);
  const Command tar(
      {"tar", "-xzOf", sdist.string(), "--wildcards", "--no-wildcards-match-slash", "*/PKG-INFO"});
  const auto result = run_captured(tar);
  auto release = between(result.out, "\nVersion: ", "\n");
  if (!result.ok() || between(result.out, "\nName: ", "\n") != "dftracer" || release.empty()) {
    throw InputError(Diagnostic(DiagnosticId::wrong_sdist,
                                sdist.string() + " is not a whole source release of DFTracer",
                                first_few(split(result.err, '\n')), offline_advice()));
  }
  return release;
}

void unpack(const fs::path& sdist, const fs::path& sources, Log& log) {
  extract(sdist, sources / "dftracer", log);
  for (const char* project : {"brahma", "GOTCHA", "cpp-logger", "yaml-cpp", "libuv"}) {
    extract(bundled_archive(sources / "dftracer", project), sources / project, log);
  }
}

}  // namespace dft::probe::installer
