#include "probe/install/proof.h"

#include <fmt/format.h>

#include "probe/base/settings.h"
#include "support/files.h"
#include "trace/discover.h"
#include "trace/reader.h"

namespace dft::probe::installer {
namespace {

namespace fs = std::filesystem;

// Each process writes files of its own, in the folder that is its argument.
constexpr std::string_view proof_program = R"(#include <stdio.h>
#include <unistd.h>
#ifdef WITH_DFTRACER
#include <dftracer/dftracer.h>
#endif

#ifdef WITH_MPI
#include <mpi.h>
static int write_with_mpi(const char* path) {
  MPI_File file;
  int value = 1;
  int mode = MPI_MODE_CREATE | MPI_MODE_WRONLY;
  if (MPI_File_open(MPI_COMM_SELF, path, mode, MPI_INFO_NULL, &file)) return 0;
  if (MPI_File_write_at_all(file, 0, &value, 1, MPI_INT, MPI_STATUS_IGNORE)) return 0;
  return MPI_File_close(&file) == MPI_SUCCESS;
}
#endif

#ifdef WITH_HDF5
#include <hdf5.h>
static int write_with_hdf5(const char* path) {
  int value = 1;
  hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  hid_t space = H5Screate(H5S_SCALAR);
  hid_t set = H5Dcreate2(file, "value", H5T_NATIVE_INT, space,
                         H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  if (H5Dwrite(set, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value) < 0) return 0;
  return H5Dclose(set) >= 0 && H5Sclose(space) >= 0 && H5Fclose(file) >= 0;
}
#endif

int main(int argc, char** argv) {
  char path[64];
  int written = 1;
  if (argc != 2 || chdir(argv[1]) != 0) return 3;
#ifdef WITH_MPI
  MPI_Init(&argc, &argv);
#endif
#ifdef WITH_DFTRACER
  DFTRACER_C_INIT(NULL, NULL, NULL);
#endif
#ifdef WITH_MPI
  sprintf(path, "mpi-%ld", (long)getpid());
  written &= write_with_mpi(path);
#endif
#ifdef WITH_HDF5
  sprintf(path, "hdf5-%ld", (long)getpid());
  written &= write_with_hdf5(path);
#endif
#ifdef WITH_DFTRACER
  DFTRACER_C_FINI();
#endif
#ifdef WITH_MPI
  MPI_Finalize();
#endif
  return written ? 0 : 4;
}
)";

// A launcher's nodes rarely share /tmp with us.
fs::path place_to_run(const Recipe& recipe, const Words& launcher) {
  return launcher.empty() ? recipe.work : fs::current_path();
}

// `dftracer_flags` come before HDF5's, as in a user's build.
void compile(const Recipe& recipe, const Words& dftracer_flags, const fs::path& folder, Log& log) {
  const auto& tools = recipe.site.c;
  write_file(folder / "proof.c", proof_program);
  Command command(tools.compiler);
  command.directory = folder.string();
  append(command.argv, tools.compile_flags);
  append(command.argv, {"proof.c", "-o", "proof"});
  append(command.argv, dftracer_flags);
  if (recipe.mpi) command.argv.emplace_back("-DWITH_MPI");
  if (recipe.hdf5) {
    command.argv.emplace_back("-DWITH_HDF5");
    append(command.argv, recipe.site.hdf5.value().compile_flags);
    append(command.argv, recipe.site.hdf5.value().link_flags);
  }
  append(command.argv, tools.link_flags);
  log.must_run(command, "building the test program");
}

// The settings go through env, so that they reach the program whatever the launcher passes on.
Command proof_command(const fs::path& folder, const Words& launcher, const Environment& settings) {
  Command command(launcher);
  command.argv.emplace_back("env");
  for (const auto& [name, value] : settings) {
    command.argv.push_back(fmt::format("{}={}", name, value));
  }
  append(command.argv, {(folder / "proof").string(), folder.string()});
  command.environment = without_settings(current_environment());
  // A launcher may wait in a queue, and so has no limit.
  if (launcher.empty()) command.timeout = default_timeout;
  return command;
}

SymbolNames traced_calls(const fs::path& folder) {
  SymbolNames names;
  for (const auto& file : trace::find_traces({folder})) {
    trace::read_events(file, [&](const trace::Event& event) {
      if (event.is_call()) names.emplace(event.name);
    });
  }
  return names;
}

}  // namespace

void rehearse(const Recipe& recipe, const Words& launcher, Log& log) {
  const TemporaryFolder folder("dft-proof", place_to_run(recipe, launcher));
  compile(recipe, {}, folder.path(), log);
  const auto command = proof_command(folder.path(), launcher, {});
  const auto result = log.run(command);
  if (result.ok()) return;
  throw InstallError(Diagnostic(
      DiagnosticId::launch_failed,
      "even without DFTracer, the test program " + result.describe() +
          ", so no install can be proved",
      command_evidence(command, result),
      "run this where MPI programs can start, or name a launcher: --launcher 'srun -n 1'"));
}

Words prove(const Recipe& recipe, const Install& install, const Words& launcher, Log& log) {
  const TemporaryFolder folder("dft-proof", place_to_run(recipe, launcher));
  Words flags{"-DWITH_DFTRACER"};
  for (const auto* part : {&install.cflags, &install.ldflags, &install.libs}) append(flags, *part);
  compile(recipe, flags, folder.path(), log);

  const auto command = proof_command(folder.path(), launcher,
                                     complete_trace_settings((folder.path() / "trace").string()));
  const auto result = log.run(command);

  if (!result.ok()) {
    throw InstallError(Diagnostic(DiagnosticId::run_failed,
                                  "with the new DFTracer, the test program " + result.describe(),
                                  command_evidence(command, result), log.help()));
  }

  Words expected;
  if (recipe.mpi) expected.emplace_back("MPI_File_write_at_all");
  if (recipe.hdf5) expected.emplace_back("H5Dwrite");
  const auto traced = traced_calls(folder.path());
  for (const auto& call : expected) {
    if (traced.count(call) != 0) continue;
    throw InstallError(Diagnostic(DiagnosticId::events_missing,
                                  "the new DFTracer did not record " + call, {}, log.help()));
  }
  return expected;
}

}  // namespace dft::probe::installer
