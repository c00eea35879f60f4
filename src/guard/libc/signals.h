// Signals. The kernel is given one handler of the guard's, which stands for the program's own
// action:
//
// - A signal that arrives while its thread is inside the gate waits until the thread has left. So a
//   handler can do I/O, call exit or longjmp, and never finds the guard's state half changed.
// - Before a signal's default action ends the process, the trace is made whole.
//
// sigaction and its relatives go on showing the program its own actions.
#pragma once

namespace dft::guard {

void watch_signals();

}  // namespace dft::guard
