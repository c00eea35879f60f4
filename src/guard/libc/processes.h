// The ways in which a process begins and ends.
#pragma once

namespace dft::guard {

// Arranges for the trace to be ended after everything else that exit() runs, and to be started anew
// in forked children.
void watch_process();

// Records what can only be known once the program is done.
void record_loose_ends();

// Ends the trace for good.
void end_at_exit();

// Call in a new child that has a copy of the process's memory.
void continue_in_child();

}  // namespace dft::guard
