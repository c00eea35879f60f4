#include "probe/run/programs.h"

#include <filesystem>

#include "dftracer/launchers.h"

namespace dft::probe {
namespace {

std::optional<LoadMap> load_map_of(const std::string& path, const Environment& environment) {
  const auto file = read_elf(path);
  const bool can_ask = file.kind == ElfKind::program && file.machine == own_program().machine &&
                       is_glibc_loader(file.interpreter) && file.audit_modules.empty();
  if (!can_ask) return std::nullopt;
  auto settings = loader_settings(environment);
  settings.erase("LD_PRELOAD");
  return ask_loader(file, settings, Binding::libraries_only);
}

enum class MpiFamily { unknown, open_mpi, mpich };

// The name mpirun is usually a link to the launcher's real program.
MpiFamily family_of_launcher(const std::string& word) {
  std::error_code absent;
  const auto real = std::filesystem::canonical(find_program(word).value_or(""), absent);
  const std::string name = real.filename();
  if (name == "orterun" || name == "prterun") return MpiFamily::open_mpi;
  return name == "mpiexec.hydra" ? MpiFamily::mpich : MpiFamily::unknown;
}

std::optional<Diagnostic> foreign_launcher(const LoadMap& map, MpiFamily launcher) {
  const auto libraries = map.mpi_libraries();
  if (launcher == MpiFamily::unknown || libraries.empty()) return std::nullopt;
  const Library* mpi = libraries.front();
  const bool open_mpi = launcher == MpiFamily::open_mpi;
  if (mpi->file.defines("ompi_mpi_comm_world") == open_mpi) return std::nullopt;
  return Diagnostic(DiagnosticId::launcher_mismatch,
                    "the launcher belongs to another MPI than the program, "
                    "so each rank would run as a job of its own",
                    {std::string("the launcher is ") + (open_mpi ? "Open MPI's" : "MPICH's Hydra"),
                     map.root.path + " loads " + mpi->file.path},
                    "use the launcher of the MPI that the program was built with")
      .with_severity(Severity::warning);
}

}  // namespace

std::vector<Program> find_programs(const Words& command, const Environment& environment) {
  constexpr std::size_t most_programs = 6;  // Each costs a call to the loader.
  std::vector<Program> programs;
  for (const auto& word : command) {
    if (programs.size() == most_programs) break;
    if (dftracer::find_launcher(file_name(word)) != nullptr) continue;
    const bool is_first_word = &word == &command.front();
    auto path = find_program(word);
    // Launchers search the working directory too.
    if (!path && !is_first_word) path = find_program("./" + word);
    if (path) programs.push_back({*path, is_first_word, load_map_of(*path, environment)});
  }
  return programs;
}

Diagnostics judge_command(const Words& command, const std::vector<Program>& programs) {
  Diagnostics diagnostics;
  for (const auto& program : programs) {
    if (!program.map) continue;
    if (auto warning = foreign_launcher(*program.map, family_of_launcher(command.front()))) {
      diagnostics.push_back(*warning);
    }
    append(diagnostics, find_untraceable_calls(*program.map));
    const auto calls = find_calls(*program.map);
    // With INIT and no FINI in sight, the program's own finalize() has taken FINI's call.
    const bool is_sure_harm = calls.init && !calls.fini && program.is_first_word;
    for (auto& clash : find_name_clashes(*program.map, calls)) {
      if (!is_sure_harm) clash.severity = Severity::warning;
      diagnostics.push_back(std::move(clash));
    }
  }
  return diagnostics;
}

}  // namespace dft::probe
