// What can be seen to be wrong with a command before it runs.
#pragma once

#include "probe/command_line.h"
#include "probe/evidence.h"

namespace dft::probe {

// The only error is a FINI that would call the program's own finalize().
Diagnostics judge_command(const std::vector<Part>& parts, const Launcher& launcher, const Environment& environment);

}  // namespace dft::probe
