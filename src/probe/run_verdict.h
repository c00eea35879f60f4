// The reader's verdict on a run's traces, sharpened by what is known of the command.
#pragma once

#include "probe/run.h"

namespace dft::probe {

Diagnostics judge_run(const RunPlan& plan, const Run& run);

// "bash x2, app x1"
std::string traced_programs(const std::vector<trace::Process>& processes);

// The file name of the program that a process ran; empty if its trace does not say.
std::string program_of(const trace::Process& process);

}  // namespace dft::probe
