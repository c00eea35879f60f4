// Compiles and links the test program, and explains a failure.
#pragma once

#include <cstdint>
#include <filesystem>

#include "probe/base/toolchain.h"
#include "probe/locate/locate.h"

namespace dft::probe {

struct BuildJob {
  const Install& install;
  const Toolchain& toolchain;
  std::filesystem::path folder;  // It exists, and is the job's alone.
  bool mpi;
  std::chrono::milliseconds timeout;
  const Environment& environment;
};

enum class Built : std::uint8_t { nothing, object, program };

struct Build {
  Built reached = Built::nothing;
  std::string program;
  Diagnostics diagnostics;
};

Build build_test_program(const BuildJob& job);

}  // namespace dft::probe
