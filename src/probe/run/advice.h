// The verdict on a run's traces, sharpened by what is known of the command and its environment.
#pragma once

#include "probe/run/run.h"

namespace dft::probe {

// What the traces alone cannot explain: programs that ran without the guard, and, if traces are
// lost, faults in the programs that the command names.
Diagnostics find_causes(const RunPlan& plan, const Run& run);

// It builds on the run's findings.
Diagnostics judge_run(const RunPlan& plan, const Run& run);

// "app x1, bash x2"
Words traced_programs(const std::vector<trace::Process>& processes);

}  // namespace dft::probe
