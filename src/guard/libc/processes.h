// The ways in which a process begins, ends, or becomes another program.
#pragma once

namespace dft::guard {

// Arranges for the trace to be ended after everything else that exit() runs, and to be started anew in forked children.
void watch_process();

// Ends the trace for good.
void end_at_exit();

// Call in a new child that has a copy of the process's memory.
void continue_in_child();

}  // namespace dft::guard
