#include "probe/check/build_faults.h"

#include <fmt/format.h>

#include <algorithm>

#include "probe/binary/loader.h"
#include "probe/binary/symbols.h"
#include "probe/binary/unresolved.h"

namespace dft::probe {
namespace {

std::string compiler_option(const BuildJob& job) {
  return job.toolchain.language == Language::c ? "--cc" : "--cxx";
}

// gcc and clang word it differently.
std::string absent_header(const std::string& output) {
  for (const auto& line : split(output, '\n')) {
    if (auto name = between(line, "fatal error: '", "' file not found"); !name.empty()) return name;
    if (auto name = between(line, "fatal error: ", ": No such file"); !name.empty()) return name;
  }
  return {};
}

// The linker's words for a transitive library vary, and gold says nothing. The loader names the
// cause.
Diagnostics faults_below_core(const BuildJob& job, const ElfFile& core) {
  if (core.machine != own_program().machine) return {};
  auto settings = loader_settings(job.environment);
  settings["LD_PRELOAD"] = join(job.install.forced, ":");
  auto diagnostics = explain_unresolved(ask_loader(core, settings));
  return has_error(diagnostics) ? diagnostics : Diagnostics();
}

}  // namespace

Diagnostic explain_compile(const BuildJob& job, const Step& step) {
  const auto what = fmt::format("the {} compiler", title_of(job.toolchain.language));
  if (step.result.ending == Ending::timed_out) return timed_out(what, step.command, step.result);
  if (step.result.ending == Ending::not_started) {
    return {DiagnosticId::compiler_missing,
            fmt::format("{} {} {}", what, shell_quote(step.command.argv.front()),
                        step.result.describe()),
            {},
            "install it or `module load` it, or name another with " + compiler_option(job)};
  }
  const auto evidence = command_evidence(step.command, step.result);
  const auto header = absent_header(step.result.err);
  if (header == "mpi.h") {
    return {DiagnosticId::mpi_compiler_needed,
            what + " does not know MPI, and a launcher needs an MPI program", evidence,
            fmt::format("name the MPI wrapper: {} {}", compiler_option(job),
                        job.toolchain.language == Language::c ? "mpicc" : "mpicxx")};
  }
  if (starts_with(header, "dftracer/") || starts_with(header, "cpp-logger/") ||
      starts_with(header, "brahma/")) {
    return {DiagnosticId::header_missing,
            fmt::format("DFTracer's header needs {}, which its install lacks", header), evidence};
  }
  return {DiagnosticId::compile_failed, fmt::format("{} {}", what, step.result.describe()),
          evidence};
}

Diagnostics explain_link(const BuildJob& job, const Step& step, const ElfFile& object) {
  if (step.result.ending == Ending::timed_out)
    return {timed_out("the linker", step.command, step.result)};
  const auto evidence = command_evidence(step.command, step.result);
  const auto& argv = step.command.argv;
  const auto is_static = [](const std::string& word) {
    return word == "-static" || word == "--static" || word == "-static-pie";
  };
  if (std::any_of(argv.begin(), argv.end(), is_static) ||
      contains(step.result.err, "static link of dynamic object") ||
      contains(step.result.err, "cannot mix -static")) {
    return {{DiagnosticId::static_link,
             "the program is linked statically, and DFTracer works only in a dynamic one",
             evidence}};
  }
  const auto core = read_elf(job.install.core);
  if (object.kind == ElfKind::object) {
    if (auto fault = unusable_library(core, object.machine)) return {*fault};
  }
  for (const auto& symbol : object.imported) {
    if (!is_interface(symbol) || !core.has_symbols || core.defines(symbol)) continue;
    return {{DiagnosticId::mixed_installs,
             "DFTracer's header and library are from two releases",
             {fmt::format("{}/dftracer/dftracer.h calls {}", job.install.includedir, symbol),
              core.path + " lacks it"},
             "remove DFTracer from " + job.install.prefix +
                 " (pip uninstall can leave files), and install it again"}};
  }
  if (auto faults = faults_below_core(job, core); !faults.empty()) {
    faults.front().evidence.push_back(evidence.front());
    return faults;
  }
  const bool c_driver = job.toolchain.language == Language::cxx &&
                        (contains(step.result.err, "__gxx_personality") ||
                         contains(step.result.err, "libstdc++.so.6: error adding"));
  return {{DiagnosticId::link_failed,
           step.result.ok() ? "the linker reported success, but made no program"
                            : "the linker " + step.result.describe(),
           evidence,
           c_driver ? "this is a C compiler, which leaves out the C++ runtime: name one such as "
                      "g++ with --cxx"
                    : "fix what the linker reports; --keep leaves the object file in place"}};
}

}  // namespace dft::probe
