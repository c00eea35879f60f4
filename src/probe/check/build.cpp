#include "probe/check/build.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "dftracer/settings.h"
#include "probe/binary/unresolved.h"
#include "support/files.h"

namespace dft::probe {
namespace {

// ---- Running the compiler

struct CompilerRun {
  Command command;
  ProcessResult result;
};

enum class Goal { object, program };

// h5cc and some vendors' compilers leave an object file, named for the source, in the working
// directory. We must compile there, since the user's flags may hold relative paths; so the source
// gets a name that no user's file has.
struct StrayObject {
  std::string name;
  ~StrayObject() { std::remove(name.c_str()); }
};

// The user's flags come first, as they do in a configure script, where they can shadow ours.
CompilerRun run_compiler(const BuildJob& job, const Words& files, Goal goal) {
  Command command(job.toolchain.compiler);
  append(command.argv, job.toolchain.compile_flags);
  append(command.argv, job.install.cflags);
  append(command.argv, files);
  if (goal == Goal::program) {
    append(command.argv, job.toolchain.link_flags);
    append(command.argv, job.install.ldflags);
    append(command.argv, job.install.libs);
    // A real program uses the libraries that LIBS or an MPI wrapper adds, so ours must keep them
    // too.
    command.argv.emplace_back("-Wl,--no-as-needed");
    append(command.argv, job.toolchain.libraries);
  }
  Environment environment = job.environment;
  environment.erase(dftracer::variable::enable);
  // We read its messages, and a compiler that is stopped leaves temporary files.
  environment["LC_ALL"] = "C";
  environment["TMPDIR"] = job.folder.string();
  command.environment = environment;
  command.timeout = job.timeout;
  return {command, run_captured(command)};
}

bool made_program(const CompilerRun& run, const std::string& program) {
  return run.result.ok() && read_elf(program).loadable();
}

// ---- Faults in compiling

// `listing` is the output of -H: a line for each header, after a dot for each level.
std::optional<Diagnostic> shadowing_header(const std::string& listing, const Install& install) {
  const std::string suffix = "/dftracer/dftracer.h";
  for (const auto& line : split(listing, '\n')) {
    if (line.front() != '.' || file_name(line) != "dftracer.h") continue;
    const auto header = after(line, ". ");
    const auto is_ours = [&](const std::string& flag) {
      return same_file(after(flag, "-I") + suffix, header);
    };
    if (std::any_of(install.cflags.begin(), install.cflags.end(), is_ours)) continue;
    const auto folder = std::filesystem::path(header).parent_path().parent_path().string();
    return Diagnostic{DiagnosticId::header_shadowed,
                      "the compiler takes dftracer.h from another install than the library",
                      {"takes    " + header, "ignores  " + install.includedir + suffix},
                      fmt::format("take {} out of the -I flags in CPPFLAGS, CFLAGS or CXXFLAGS, "
                                  "or name that install with --root",
                                  folder)};
  }
  return std::nullopt;
}

// gcc:    x.c:1:10: fatal error: mpi.h: No such file or directory
// clang:  x.c:1:10: fatal error: 'mpi.h' file not found
std::string absent_header(const std::string& output) {
  for (const auto& line : split(output, '\n')) {
    if (auto name = between(line, "fatal error: '", "' file not found"); !name.empty()) return name;
    if (auto name = between(line, "fatal error: ", ": No such file"); !name.empty()) return name;
  }
  return {};
}

Diagnostic explain_compile(const BuildJob& job, const CompilerRun& run) {
  const LanguageFacts& language = facts_of(job.toolchain.language);
  const std::string what = fmt::format("the {} compiler", language.title);
  const auto& [command, result] = run;
  if (result.ending == Ending::timed_out) return timed_out(what, command, result);
  if (result.ending == Ending::not_started) {
    return {DiagnosticId::compiler_missing,
            fmt::format("{} {} {}", what, shell_quote(command.argv.front()), result.describe()),
            {},
            fmt::format("install it or `module load` it, or name another with {}",
                        language.compiler_option)};
  }
  const Words evidence = command_evidence(command, result);
  const std::string header = absent_header(result.err);
  if (header == "mpi.h") {
    return {DiagnosticId::mpi_compiler_needed,
            what + " does not know MPI, and a launcher needs an MPI program", evidence,
            fmt::format("name the MPI wrapper: {} {}", language.compiler_option,
                        language.usual_mpi_wrapper)};
  }
  if (starts_with_any(header, {"dftracer/", "cpp-logger/", "brahma/"})) {
    return {DiagnosticId::header_missing,
            fmt::format("DFTracer's header needs {}, which its install lacks", header), evidence};
  }
  return {DiagnosticId::compile_failed, what + " " + result.describe(), evidence};
}

// ---- Faults in linking

// A wrapper such as Cray's adds -static itself, and then only the linker's words show it.
bool is_static_link(const CompilerRun& run) {
  const Words& argv = run.command.argv;
  return has_word(argv, "-static") || has_word(argv, "--static") || has_word(argv, "-static-pie") ||
         contains(run.result.err, "static link of dynamic object") ||
         contains(run.result.err, "cannot mix -static");
}

bool lacks_cxx_runtime(const CompilerRun& run) {
  return contains(run.result.err, "__gxx_personality") ||
         contains(run.result.err, "libstdc++.so.6: error adding");
}

// Finds a function that the header calls and the core does not have.
std::optional<Diagnostic> header_of_other_release(const Install& install, const ElfFile& core,
                                                  const ElfFile& object) {
  if (!core.has_symbols) return std::nullopt;
  for (const std::string& symbol : object.imported) {
    if (!is_interface(symbol) || core.defines(symbol)) continue;
    return Diagnostic(
        DiagnosticId::mixed_installs, "DFTracer's header and library are from two releases",
        {fmt::format("{}/dftracer/dftracer.h calls {}", install.includedir, symbol),
         core.path + " lacks it"},
        fmt::format("remove DFTracer from {} (pip uninstall can leave files), and install it again",
                    install.prefix));
  }
  return std::nullopt;
}

// Each linker words a fault in one of the core's own libraries differently, and gold says nothing.
// So the loader is asked for the cause.
Diagnostics faults_below_core(const BuildJob& job, const ElfFile& core) {
  if (core.machine != own_program().machine) return {};
  auto settings = loader_settings(job.environment);
  settings["LD_PRELOAD"] = join(job.install.forced, ":");
  auto diagnostics = explain_unresolved(ask_loader(core, settings));
  return has_error(diagnostics) ? diagnostics : Diagnostics();
}

Diagnostics explain_link(const BuildJob& job, const CompilerRun& run, const ElfFile& object) {
  const auto& [command, result] = run;
  if (result.ending == Ending::timed_out) return {timed_out("the linker", command, result)};
  const Words evidence = command_evidence(command, result);
  if (is_static_link(run)) {
    return {Diagnostic(DiagnosticId::static_link,
                       "the program is linked statically, and DFTracer works only in a dynamic one",
                       evidence)};
  }
  const ElfFile core = read_elf(job.install.core);
  if (object.kind == ElfKind::object) {
    if (auto fault = unusable_library(core, object.machine)) return {*fault};
  }
  if (auto fault = header_of_other_release(job.install, core, object)) return {*fault};
  if (auto faults = faults_below_core(job, core); !faults.empty()) {
    const std::string& command_line = evidence.front();
    faults.front().evidence.push_back(command_line);
    return faults;
  }
  const std::string ending =
      result.ok() ? "reported success, but made no program" : result.describe();
  Diagnostic failure(DiagnosticId::link_failed, "the linker " + ending, evidence);
  if (job.toolchain.language == Language::cxx && lacks_cxx_runtime(run)) {
    failure.help =
        "this is a C compiler, which leaves out the C++ runtime: name one such as g++ with --cxx";
  }
  return {failure};
}

Build failed_to_compile(const Diagnostic& fault) { return {"", {fault}, {}}; }

}  // namespace

Build build_program(const BuildJob& job, const std::string& source_text) {
  const LanguageFacts& language = facts_of(job.toolchain.language);
  // The work folder's random name makes the stem unique; see StrayObject.
  const std::string stem = job.folder.parent_path().stem().string() + "-" + language.folder;
  const std::string source = job.folder / (stem + language.suffix);
  const std::string object = job.folder / "probe.o";
  const std::string program = job.folder / "probe";
  const StrayObject stray{stem + ".o"};
  write_file(source, source_text);

  // One call is quickest, and nearly always works. Only a failure needs the steps apart.
  const CompilerRun whole = run_compiler(job, {"-H", source, "-o", program}, Goal::program);
  if (auto fault = shadowing_header(whole.result.err, job.install)) {
    return failed_to_compile(*fault);
  }
  if (made_program(whole, program)) return {program};
  if (whole.result.ending == Ending::not_started || whole.result.ending == Ending::timed_out) {
    return failed_to_compile(explain_compile(job, whole));
  }

  const CompilerRun compile = run_compiler(job, {"-c", source, "-o", object}, Goal::object);
  if (!compile.result.ok()) return failed_to_compile(explain_compile(job, compile));
  const CompilerRun link = run_compiler(job, {object, "-o", program}, Goal::program);
  if (made_program(link, program)) return {program};
  return {"", {}, explain_link(job, link, read_elf(object))};
}

}  // namespace dft::probe
