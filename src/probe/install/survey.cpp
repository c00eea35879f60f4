#include "probe/install/survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "probe/base/settings.h"
#include "probe/binary/loader.h"
#include "probe/install/log.h"
#include "support/files.h"

namespace dft::probe::installer {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view mpi_program = R"(#include <mpi.h>
int main(int argc, char** argv) { return MPI_Init(&argc, &argv); }
)";
constexpr std::string_view hdf5_program = R"(#include <hdf5.h>
int main(void) { return H5open(); }
)";
constexpr std::string_view zlib_program = R"(#include <zlib.h>
int main(void) { return zlibVersion() == 0; }
)";

// ---- Trying a compiler

struct Attempt {
  Command compile;  // Without the output and the libraries.
  std::optional<LoadMap> program;
  Words evidence;  // Why there is no program.
};

Attempt try_to_link(const Toolchain& tools, std::string_view program, const Words& flags,
                    const fs::path& work) {
  const auto source = work / (std::string("survey") + facts_of(tools.language).suffix);
  const auto output = work / "survey";
  write_file(source, program);
  Attempt attempt{Command(tools.compiler), {}, {}};
  attempt.compile.directory = work.string();
  append(attempt.compile.argv, tools.compile_flags);
  attempt.compile.argv.push_back(source.string());

  Command link = attempt.compile;
  append(link.argv, {"-o", output.string(), "-Wl,--no-as-needed"});
  append(link.argv, flags);
  append(link.argv, tools.link_flags);
  const auto result = run_captured(link);
  if (result.ok()) {
    attempt.program = ask_loader(read_elf(output), loader_settings(current_environment()),
                                 Binding::libraries_only);
    return attempt;
  }
  const auto output_lines = command_evidence(link, result);
  Words called = tools.compiler;
  append(called, flags);
  attempt.evidence = {shell_join(called) + ": " +
                      (output_lines.size() > 1 ? output_lines[1] : result.describe())};
  return attempt;
}

// The text of `cc -dM`, with a newline in front, so that macro_value finds the first line too.
std::string macros_of(Command compile, const Words& flags) {
  append(compile.argv, flags);
  append(compile.argv, {"-E", "-dM"});
  return "\n" + run_captured(compile).out;
}

std::string macro_value(const std::string& macros, std::string_view name) {
  return between(macros, fmt::format("\n#define {} ", name), "\n");
}

Release release_from(const std::string& macros, WordList names) {
  Words numbers;
  for (const auto name : names) numbers.push_back(macro_value(macros, name));
  return parse_release(join(numbers, "."));
}

// The build runs in other folders, so a relative path will not do. Links stay: a wrapper acts on
// its name.
Toolchain with_full_path(Toolchain tools) {
  if (const auto path = find_program(tools.compiler.front())) {
    tools.compiler.front() = fs::absolute(*path).string();
  }
  return tools;
}

Toolchain c_toolchain(const std::string& cc) {
  return with_full_path(choose_toolchain(Language::c, {cc}, current_environment()));
}

// An MPI wrapper's partner comes before CXX, which is usually a plain compiler.
Toolchain cxx_toolchain(const Toolchain& c, const std::string& named) {
  std::string cxx = named;
  const auto& c_compiler = c.compiler.front();
  const auto cray_partner = fs::path(c_compiler).replace_filename("CC").string();
  const auto partner = file_name(c_compiler) == "cc" ? cray_partner : cxx_partner(c_compiler);
  if (cxx.empty() && find_program(partner)) cxx = partner;
  return with_full_path(choose_toolchain(Language::cxx, {"", cxx}, current_environment()));
}

// ---- MPI

IoLibrary identify_mpi(const std::string& macros) {
  struct Kind {
    const char* macro;
    const char* title;
    Words families;
  };
  // Those that derive from MPICH define its macro too, so it comes last.
  const std::vector<Kind> kinds{{"I_MPI_VERSION", "Intel MPI", {"INTELMPI", "MPICH"}},
                                {"CRAY_MPICH_VERSION", "Cray MPICH", {"CRAYMPICH", "MPICH"}},
                                {"MVAPICH2_VERSION", "MVAPICH", {"MVAPICH", "MPICH"}},
                                {"MVAPICH_VERSION", "MVAPICH", {"MVAPICH", "MPICH"}},
                                {"MPICH_VERSION", "MPICH", {"MPICH"}}};
  for (const auto& [macro, title, families] : kinds) {
    const auto version = macro_value(macros, macro);
    if (!version.empty()) return {title, families, parse_release(version)};
  }
  const auto open_mpi =
      release_from(macros, {"OMPI_MAJOR_VERSION", "OMPI_MINOR_VERSION", "OMPI_RELEASE_VERSION"});
  if (open_mpi.first != 0) return {"Open MPI", {"OPENMPI"}, open_mpi};
  return {
      "an unknown MPI of standard", {}, release_from(macros, {"MPI_VERSION", "MPI_SUBVERSION"})};
}

Words mpi_compilers(const SurveyOptions& options) {
  if (!options.cc.empty()) return {options.cc};
  const auto environment = current_environment();
  if (!value_of(environment, "MPICC").empty()) return {value_of(environment, "MPICC")};
  // On Cray systems, cc is the wrapper.
  Words compilers{"mpicc", "cc"};
  if (!value_of(environment, "CC").empty()) {
    compilers.insert(compilers.begin(), value_of(environment, "CC"));
  }
  return compilers;
}

// Sets the site's C compiler and MPI, or returns what was tried.
Words find_mpi(const SurveyOptions& options, const fs::path& work, Site& site) {
  Words tried;
  for (const auto& compiler : mpi_compilers(options)) {
    const auto tools = c_toolchain(compiler);
    const auto attempt = try_to_link(tools, mpi_program, {}, work);
    append(tried, attempt.evidence);
    if (!attempt.program) continue;
    const auto libraries = attempt.program->mpi_libraries();
    if (libraries.size() != 1) {
      tried.push_back(
          fmt::format("{}: its programs load {} shared MPI libraries", compiler, libraries.size()));
      continue;
    }
    site.c = tools;
    site.mpi = identify_mpi(macros_of(attempt.compile, {}));
    site.mpi->path = libraries.front()->file.path;
    return {};
  }
  return tried;
}

// ---- HDF5

// The -I and -L flags that a command prints; nothing if it fails.
std::optional<Words> folders_from(const Words& argv) {
  const auto result = run_captured(Command(argv));
  if (!result.ok()) return std::nullopt;
  Words flags;
  for (const auto& word : split_command(result.out)) {
    if (starts_with_any(word, {"-I", "-L"})) flags.push_back(word);
  }
  return flags;
}

// For each HDF5 that the user may mean, the flags that name its folders. HDF5_ROOT excludes the
// others.
std::vector<Words> hdf5_places() {
  const auto in_prefix = [](const std::string& prefix) {
    const auto top = fs::absolute(prefix).string();
    return Words{"-I" + top + "/include", "-L" + top + "/lib64", "-L" + top + "/lib"};
  };
  const auto environment = current_environment();
  if (!value_of(environment, "HDF5_ROOT").empty()) {
    return {in_prefix(value_of(environment, "HDF5_ROOT"))};
  }
  std::vector<Words> places;
  if (!value_of(environment, "HDF5_DIR").empty()) {
    places.push_back(in_prefix(value_of(environment, "HDF5_DIR")));
  }
  places.emplace_back();  // The compiler may need no flags.
  const std::vector<Words> questions{
      {"h5pcc", "-show"},
      {"h5cc", "-show"},
      {"pkg-config", "--cflags", "--libs", "hdf5"},
      {"h5pcc.openmpi", "-show"},  // Debian's, which stand side by side.
      {"h5pcc.mpich", "-show"}};
  for (const auto& question : questions) {
    const auto flags = folders_from(question);
    if (flags && std::count(places.begin(), places.end(), *flags) == 0) places.push_back(*flags);
  }
  return places;
}

IoLibrary hdf5_in(const Words& place) {
  IoLibrary hdf5;
  for (const auto& flag : place) {
    if (starts_with(flag, "-I")) hdf5.compile_flags.push_back(flag);
    if (starts_with(flag, "-L")) append(hdf5.link_flags, {flag, "-Wl,-rpath," + flag.substr(2)});
  }
  hdf5.link_flags.emplace_back("-lhdf5");
  return hdf5;
}

Words all_flags(const IoLibrary& library) {
  Words flags = library.compile_flags;
  append(flags, library.link_flags);
  return flags;
}

// Sets the site's HDF5, or returns what was tried. A parallel one comes before a serial one.
Words find_hdf5(const fs::path& work, Site& site) {
  Words tried;
  for (const auto& place : hdf5_places()) {
    auto hdf5 = hdf5_in(place);
    const auto attempt = try_to_link(site.c, hdf5_program, all_flags(hdf5), work);
    append(tried, attempt.evidence);
    if (!attempt.program) continue;
    const auto libraries = attempt.program->hdf5_libraries();
    if (libraries.empty()) {
      tried.push_back(shell_join(all_flags(hdf5)) +
                      ": this HDF5 is no shared library, so it cannot be traced");
      continue;
    }
    hdf5.path = libraries.front()->file.path;
    if (attempt.program->mpi_libraries().size() > 1) {
      tried.push_back(hdf5.path + ": it was built with another MPI");
      continue;
    }
    const auto macros = macros_of(attempt.compile, hdf5.compile_flags);
    const bool is_parallel = !macro_value(macros, "H5_HAVE_PARALLEL").empty();
    hdf5.title = is_parallel ? "parallel HDF5" : "HDF5";
    hdf5.release = release_from(macros, {"H5_VERS_MAJOR", "H5_VERS_MINOR", "H5_VERS_RELEASE"});
    // With MPI, a serial HDF5 is kept only until a parallel one is found.
    if (is_parallel || !site.hdf5) site.hdf5 = hdf5;
    if (is_parallel || !site.mpi) break;
  }
  // Several places can lead to one library.
  tried.erase(std::unique(tried.begin(), tried.end()), tried.end());
  return tried;
}

// ---- All together

bool is_system_folder(const fs::path& folder) {
  const bool is_multiarch = contains(folder.filename().string(), "-linux-");
  const fs::path top = is_multiarch ? folder.parent_path() : folder;
  return is_one_of(top.string(), {"/lib", "/lib64", "/usr/lib", "/usr/lib64"});
}

// Links a C++ program with all that DFTracer's core will need.
void try_together(const fs::path& work, Site& site) {
  Words flags = site.hdf5 ? all_flags(*site.hdf5) : Words();
  append(flags, {"-std=c++17", "-lz"});
  const auto attempt = try_to_link(site.cxx, zlib_program, flags, work);
  if (!attempt.program) {
    throw InstallError(Diagnostic(
        DiagnosticId::build_tool_missing, "DFTracer needs a C++17 compiler, and zlib's header",
        attempt.evidence,
        "name the compiler with --cxx, or zlib's folders with -I in CPPFLAGS and -L in LDFLAGS"));
  }
  const auto mpis = attempt.program->mpi_libraries();
  if (site.mpi && (mpis.size() != 1 || !same_file(mpis.front()->file.path, site.mpi->path))) {
    throw InstallError(Diagnostic(
        DiagnosticId::mpi_not_found,
        shell_join(site.cxx.compiler) + " does not use the MPI of " + shell_join(site.c.compiler),
        {site.mpi->path}, "name that MPI's C++ wrapper with --cxx"));
  }
  const auto& linked = attempt.program->root.needed;
  for (const auto& library : attempt.program->libraries) {
    if (library.file.path.empty()) continue;
    site.loaded_libraries.push_back(library.file.path);
    const auto folder = fs::absolute(library.file.path).parent_path();
    if (has_word(linked, library.name) && !is_system_folder(folder)) add_once(site.rpath, folder);
  }
}

}  // namespace

std::string Release::text() const { return fmt::format("{}.{}.{}", first, second, third); }

Release parse_release(std::string_view text) {
  Release release;
  const std::string numbers(text.substr(std::min(text.find_first_of("0123456789"), text.size())));
  std::sscanf(numbers.c_str(), "%4d.%3d.%2d", &release.first, &release.second, &release.third);
  return release;
}

Site survey(const SurveyOptions& options, const fs::path& work) {
  const auto is_wanted = [&](const char* name) {
    return options.with.empty() || has_word(options.with, name);
  };
  Site site;
  site.c = c_toolchain(options.cc);
  Diagnostics missing;
  if (is_wanted("mpi")) {
    const auto tried = find_mpi(options, work, site);
    if (!site.mpi) {
      missing.push_back(
          {DiagnosticId::mpi_not_found, "no compiler wrapper of an MPI was found", tried});
    }
  }
  if (is_wanted("hdf5")) {
    const auto tried = find_hdf5(work, site);
    if (!site.hdf5) {
      missing.push_back({DiagnosticId::hdf5_not_found,
                         "no HDF5 goes with " + shell_join(site.c.compiler), tried});
    }
  }
  for (auto& fault : missing) {
    if (!options.with.empty() || (!site.mpi && !site.hdf5)) throw InstallError(fault);
    fault.severity = Severity::note;
  }
  site.notes = missing;
  site.cxx = cxx_toolchain(site.c, options.cxx);
  try_together(work, site);
  return site;
}

}  // namespace dft::probe::installer
