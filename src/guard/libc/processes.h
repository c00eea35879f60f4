// The ways in which a process begins and ends.
#pragma once

namespace dft::guard {

// Arranges for the trace to be ended after everything else that exit() runs, and to be started anew
// in forked children.
void watch_process();

// Records the I/O that can only be known once the program is done: AIO requests that it never
// asked about, and rings that it made behind the C library.
void record_pending_io();

// Ends the trace for good.
void end_at_exit();

// Call in a new child that has a copy of the process's memory.
void continue_in_child();

}  // namespace dft::guard
