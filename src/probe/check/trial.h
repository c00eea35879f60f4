// The last two stages of a check: run the test program, and find its events in the trace.
#pragma once

#include "probe/check/build.h"

namespace dft::probe {

struct Trial {
  std::size_t ranks = 1;
  Diagnostics diagnostics;
};

// Runs `program` through `launcher`, or by itself if that is empty, with traces going to the job's
// folder.
Trial run_test_program(const BuildJob& job, const std::string& program, const Words& launcher,
                       const std::string& dft_config);

Diagnostics check_test_trace(const BuildJob& job, std::size_t ranks);

}  // namespace dft::probe
