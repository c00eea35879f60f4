// Whether this process is being traced.
//
// Every process of a job has the guard, launchers and shells too. It sleeps unless DFTracer is
// loaded, or the run traces every program. It decides at the first call that reaches it, which may
// come before its own constructor.
#pragma once

#include <atomic>
#include <cstdint>

namespace dft::guard {

enum class State : std::uint8_t {
  undecided,  // No wrapper has been reached yet.
  asleep,     // Nothing to trace, at least until DFTracer is loaded.
  tracing,
  paused,  // A thread is ending the trace.
  ended,
};

inline std::atomic<State> state{State::undecided};

// Most wrappers ask this first, and if it is false only pass the call on.
inline bool may_trace() {
  const State current = state.load(std::memory_order_relaxed);
  return current != State::asleep && current != State::ended;
}

inline bool is_tracing() {
  const State current = state.load(std::memory_order_acquire);
  return current == State::tracing || current == State::paused;
}

// Any wrapper may be the one that has to start the guard. These three do that, and are defined in
// startup.cpp, which alone knows all the parts to start.

// Leaves State::undecided, unless that has been done.
void decide_whether_to_trace();

// Whether this process belongs to a run, asleep or not.
bool is_in_run();

// Call when the program turns out to use DFTracer, as after a dlopen. Outside a run it does
// nothing.
void wake();

}  // namespace dft::guard
