// Finds the compilers, the MPI behind them and the HDF5 that goes with it. Each is accepted only
// when a program links with it, and its files are the ones that the loader then picks.
#pragma once

#include <filesystem>
#include <optional>

#include "probe/base/results.h"
#include "probe/base/toolchain.h"

namespace dft::probe::installer {

struct Release {
  int first = 0;
  int second = 0;
  int third = 0;

  std::string text() const;
};

// The first three numbers in such text as `"4.2.3rc1"`.
Release parse_release(std::string_view text);

// An MPI or an HDF5.
struct IoLibrary {
  std::string title;  // Such as "Open MPI" or "parallel HDF5".
  // brahma's names for an MPI: its own, and then that of the MPI that it derives from.
  Words families{};
  Release release{};
  std::string path{};
  // What it needs beyond the compiler's own flags.
  Words compile_flags{};
  Words link_flags{};

  std::string name() const { return title + " " + release.text(); }
};

// What the survey found on this machine.
struct Site {
  Toolchain c;
  Toolchain cxx;
  std::optional<IoLibrary> mpi;
  std::optional<IoLibrary> hdf5;
  // The paths of all that a program with both loads.
  Words loaded_libraries;
  // The folders of the libraries that it links, except those that the loader searches by itself.
  Words rpath;
  // Why one of the two is left out.
  Diagnostics notes;
};

struct SurveyOptions {
  std::string cc;  // Command lines; see split_command.
  std::string cxx;
  Words with;  // "mpi", "hdf5". If empty, whichever are found.
};

// Throws an InstallError unless all of `with`, and at least one of the two, can be used.
Site survey(const SurveyOptions& options, const std::filesystem::path& work);

}  // namespace dft::probe::installer
