// The program that proves an install: its source, how it is run, and what its trace must hold. It
// takes a folder, and writes a file there inside an annotated function. As an MPI program, it also
// prints "dft-probe: rank R of N".
#pragma once

#include <cstddef>
#include <string>

#include "probe/check/build.h"

namespace dft::probe {

std::string test_program_source(const BuildJob& job);

struct TestRun {
  std::size_t ranks = 1;
  Diagnostics diagnostics{};
};

// Both leave the traces in the job's folder. `forwarder` is the path of dft-forward.
TestRun run_test_program(const BuildJob& job, const std::string& program);
TestRun launch_test_program(const BuildJob& job, const std::string& program, const Words& launcher,
                            const std::string& forwarder);

Diagnostics check_test_trace(const BuildJob& job, std::size_t ranks);

}  // namespace dft::probe
