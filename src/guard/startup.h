// Whether, and when, the guard wakes in a process.
//
// Every process of a job has the guard, launchers and shells too. It sleeps unless DFTracer is
// loaded, or the run traces every program. It wakes at the first call that reaches it, which may
// come before its own constructor.
#pragma once

namespace dft::guard {

// Whether this process belongs to a run, asleep or not.
bool is_in_run();

// Call when the program turns out to use DFTracer, as after a dlopen. Returns is_in_run().
bool wake();

}  // namespace dft::guard
