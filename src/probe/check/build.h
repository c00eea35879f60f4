// Compiles and links a program with the user's toolchain and DFTracer's flags. On a failure it
// looks for the cause behind the compiler's or the linker's complaint.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>

#include "probe/base/toolchain.h"
#include "probe/locate/locate.h"

namespace dft::probe {

struct BuildJob {
  const Install& install;
  const Toolchain& toolchain;
  // It exists, and is the job's alone.
  std::filesystem::path folder;
  bool mpi;
  std::chrono::milliseconds timeout;
  const Environment& environment;
};

struct Build {
  // The program's path. It is empty if either list has a fault.
  std::string program{};
  Diagnostics compile_faults{};
  Diagnostics link_faults{};
};

Build build_program(const BuildJob& job, const std::string& source_text);

}  // namespace dft::probe
