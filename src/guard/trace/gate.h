// The one way into the guard's state, and the life of the process's trace.
//
// A wrapper does its work inside a Gate. While a thread is inside, its signals wait, and any
// wrapper that it reaches does nothing but call the C library. To end the trace, one thread closes
// the gate and waits for the others to leave.
#pragma once

#include <atomic>
#include <climits>
#include <optional>

#include "guard/base/interpose.h"
#include "guard/trace/call_stack.h"
#include "guard/trace/state.h"

// Only a program with ThreadSanitizer has these. It sees the guard's calls to memcpy but not the
// gate that orders them, so it is told to ignore what happens inside.
extern "C" __attribute__((weak)) void __tsan_init();
extern "C" __attribute__((weak)) void AnnotateIgnoreWritesBegin(const char* file, int line);
extern "C" __attribute__((weak)) void AnnotateIgnoreWritesEnd(const char* file, int line);

namespace dft::guard {

// A span as the program holds it: an address in its thread's `handles`. It is nullptr if the span
// is not being recorded.
using SpanToken = const char*;

// What the guard keeps for one thread.
struct Thread {
  // An END for one of this thread's spans, which another thread made.
  struct RemoteEnd {
    SpanHandle span;
    Nanoseconds time;
  };

  std::atomic<bool> inside;  // Of the gate.
  std::atomic<bool> has_remote_ends;
  std::atomic<std::uint64_t> deferred_signals;  // One bit for each, as in a signal mask.
  bool in_use;
  bool has_ended_tracer;
  bool is_starting_tracer;  // What DFTracer reads as it starts is not the program's I/O.
  Thread* next;
  CallStack stack;

  std::size_t remote_end_count;
  RemoteEnd remote_ends[CallStack::max_depth];

  // Room for paths, which a signal handler's stack may lack.
  struct Scratch {
    FixedText<2 * PATH_MAX> path, resolved, work;
    FixedText<PATH_MAX> last_folder, last_folder_resolved;
    std::uint32_t last_folder_generation = 0;
    FixedText<32 * 1024> tags;
  } scratch;

  // All zero, so that any part of DFTracer that is given a SpanToken finds a null pointer at it.
  char handles[CallStack::handle_count + sizeof(void*)];

  SpanToken token_of(SpanHandle span) const { return handles + span; }

  // Nothing if the span belongs to another thread.
  std::optional<SpanHandle> handle_of(SpanToken span) const {
    const std::uintptr_t offset =
        reinterpret_cast<std::uintptr_t>(span) - reinterpret_cast<std::uintptr_t>(handles);
    if (offset >= CallStack::handle_count) return std::nullopt;
    return static_cast<SpanHandle>(offset);
  }
};

extern DFT_THREAD_LOCAL Thread* this_thread;

inline bool is_inside_gate() {
  return this_thread != nullptr && this_thread->inside.load(std::memory_order_relaxed);
}

inline bool is_watched_by_sanitizer() {
#ifdef DFT_GUARD_UNDER_TEST
  return false;
#else
  return &__tsan_init != nullptr && &AnnotateIgnoreWritesBegin != nullptr;
#endif
}

class Gate {
 public:
  Gate() {
    Thread* thread = this_thread;
    bool has_entered = false;
    if (thread != nullptr) has_entered = try_to_enter(*thread);
    thread_ = has_entered ? thread : enter_slowly();
  }
  ~Gate() { leave(); }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;

  // False if the process is not traced, or the thread was inside already.
  explicit operator bool() const { return thread_ != nullptr; }
  Thread* operator->() const { return thread_; }
  Thread& operator*() const { return *thread_; }

  void leave() {
    if (thread_ == nullptr) return;
    if (is_watched_by_sanitizer()) AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    step_out(*thread_);
    thread_ = nullptr;
  }

 private:
  // This needs no fence of its own: the thread that closes the gate makes one on every core.
  static bool try_to_enter(Thread& thread) {
    if (thread.inside.load(std::memory_order_relaxed)) return false;
    step_in(thread);
    if (state.load(std::memory_order_acquire) != State::tracing) {
      step_out(thread);
      return false;
    }
    if (is_watched_by_sanitizer()) AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    if (thread.has_remote_ends.load(std::memory_order_relaxed)) apply_remote_ends(thread);
    return true;
  }

  static void step_in(Thread& thread) {
    if (is_watched_by_sanitizer()) {
      step_in_after_queued_handlers(thread);
      return;
    }
    thread.inside.store(true, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  static void step_out(Thread& thread) {
    thread.inside.store(false, std::memory_order_release);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (thread.deferred_signals.load(std::memory_order_relaxed) != 0) {
      deliver_deferred_signals(thread);
    }
  }

  static Thread* enter_slowly();
  static void step_in_after_queued_handlers(Thread& thread);
  static void apply_remote_ends(Thread& thread);
  static void deliver_deferred_signals(Thread& thread);

  Thread* thread_;
};

// Makes the trace whole: every call, every open span and the `end` record. Other threads wait at
// the gate for as long as this object lives. If the process outlives it, tracing goes on, unless
// the ending was made final.
class TraceEnding {
 public:
  static constexpr int no_signal = 0;

  // `cause` is exit, exec or signal. `next_program` is what an exec starts, if it should leave a
  // trace.
  explicit TraceEnding(std::string_view cause, int signal = no_signal,
                       const char* next_program = nullptr);
  ~TraceEnding();
  TraceEnding(const TraceEnding&) = delete;
  TraceEnding& operator=(const TraceEnding&) = delete;

  void make_final() { next_state_ = State::ended; }

 private:
  bool closed_gate_ = false;
  State next_state_ = State::tracing;
};

// Lets threads through the gate. Call it once, when the trace has been started.
void open_gate();

// Call in a forked child, before it does anything else.
void forget_other_threads();

// Ends a span that another thread began. Call it inside the gate.
void end_remote_span(SpanToken span);

// Tags for the `end` record, besides the guard's own.
void set_closing_tags(std::string_view tags);

}  // namespace dft::guard
