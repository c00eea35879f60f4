#include "probe/check/build.h"

#include <algorithm>
#include <cstdio>

#include "probe/check/build_faults.h"
#include "probe/check/test_program.h"
#include "support/files.h"

namespace dft::probe {
namespace {

// h5cc and some vendors' compilers leave an object file, named for the source, in the working
// directory. We must compile there, since the user's flags may hold relative paths; so the source
// gets a name that no user's file has.
struct StrayObject {
  std::string name;
  ~StrayObject() { std::remove(name.c_str()); }
};

// The user's flags come first, as they do in a configure script, where they can shadow ours.
Step run_compiler(const BuildJob& job, const Words& files, bool link) {
  Command command(job.toolchain.compiler);
  append(command.argv, job.toolchain.compile_flags);
  append(command.argv, job.install.cflags);
  append(command.argv, files);
  if (link) {
    append(command.argv, job.toolchain.link_flags);
    append(command.argv, job.install.ldflags);
    append(command.argv, job.install.libs);
    // A real program uses the libraries that LIBS or an MPI wrapper adds, so ours must keep them
    // too.
    command.argv.emplace_back("-Wl,--no-as-needed");
    append(command.argv, job.toolchain.libraries);
  }
  Environment environment = job.environment;
  environment.erase("DFTRACER_ENABLE");
  environment["LC_ALL"] = "C";                  // We read its messages.
  environment["TMPDIR"] = job.folder.string();  // A compiler that is stopped leaves files.
  command.environment = environment;
  command.timeout = job.timeout;
  return {command, run_captured(command)};
}

// `listing` is the output of -H: a line for each header, after a dot for each level.
std::optional<Diagnostic> shadowing_header(const std::string& listing, const Install& install) {
  const std::string suffix = "/dftracer/dftracer.h";
  for (const auto& line : split(listing, '\n')) {
    if (line.front() != '.' || file_name(line) != "dftracer.h") continue;
    const auto header = between(line, ". ");
    const auto is_ours = [&](const std::string& flag) {
      return same_file(between(flag, "-I") + suffix, header);
    };
    if (std::any_of(install.cflags.begin(), install.cflags.end(), is_ours)) continue;
    const auto folder = std::filesystem::path(header).parent_path().parent_path().string();
    return Diagnostic{DiagnosticId::header_shadowed,
                      "the compiler takes dftracer.h from another install than the library",
                      {"takes    " + header, "ignores  " + install.includedir + suffix},
                      "take " + folder +
                          " out of the -I flags in CPPFLAGS, CFLAGS or CXXFLAGS, or name that "
                          "install with --root"};
  }
  return std::nullopt;
}

}  // namespace

Build build_test_program(const BuildJob& job) {
  const bool is_c = job.toolchain.language == Language::c;
  const auto stem = job.folder.parent_path().stem().string() + (is_c ? "-c" : "-cxx");
  const auto source = (job.folder / (stem + (is_c ? ".c" : ".cpp"))).string();
  const StrayObject stray{stem + ".o"};
  const auto object = (job.folder / "probe.o").string();
  const auto program = (job.folder / "probe").string();
  write_file(source, test_program(job.toolchain.language, job.mpi));

  // One call is quickest, and nearly always works. Only a failure needs the steps apart.
  const auto whole = run_compiler(job, {"-H", source, "-o", program}, true);
  if (auto fault = shadowing_header(whole.result.err, job.install))
    return {Built::nothing, {}, {*fault}};
  if (whole.result.ok() && read_elf(program).loadable()) return {Built::program, program, {}};
  if (whole.result.ending == Ending::not_started || whole.result.ending == Ending::timed_out) {
    return {Built::nothing, {}, {explain_compile(job, whole)}};
  }
  const auto compile = run_compiler(job, {"-c", source, "-o", object}, false);
  if (!compile.result.ok()) return {Built::nothing, {}, {explain_compile(job, compile)}};
  const auto link = run_compiler(job, {object, "-o", program}, true);
  if (link.result.ok() && read_elf(program).loadable()) return {Built::program, program, {}};
  return {Built::object, {}, explain_link(job, link, read_elf(object))};
}

}  // namespace dft::probe
