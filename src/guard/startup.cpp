// Starts the guard's parts, once it turns out that this process is to be traced (trace/state.h).
#include <pthread.h>
#include <unistd.h>

#include "guard/base/exclusion.h"
#include "guard/base/settings.h"
#include "guard/libc/direct_calls.h"
#include "guard/libc/processes.h"
#include "guard/libc/signals.h"
#include "guard/libc/streams.h"
#include "guard/spans/tracer.h"
#include "guard/trace/file_table.h"
#include "guard/trace/gate.h"

static_assert(sizeof(void*) == 8,
              "the guard takes each call and its large-file twin to have the same parameters");

namespace dft::guard {
namespace {

pthread_mutex_t startup_mutex = PTHREAD_MUTEX_INITIALIZER;

// Starting calls the C library, which may call back into a wrapper.
DFT_THREAD_LOCAL bool is_starting = false;

void start_tracing() {
  records::start(is_tracer_loaded() ? dftracer::trace_file::linked_kind
                                    : dftracer::trace_file::preloaded_kind);
  start_files();
  calibrate_clock();
  CallStack::calibrate();
  const bool follows_streams = hook_streams();
  if (!follows_streams) {
    records::write_unseen(unseen::stdio, "the C library's streams are not glibc's");
  }
  redirect_direct_calls();
  watch_signals();
  open_gate();
}

// A child that was forked while another thread woke the guard would have it half started, and
// locked.
void keep_forks_out_of_waking() {
  const auto lock = [] { pthread_mutex_lock(&startup_mutex); };
  const auto unlock = [] { pthread_mutex_unlock(&startup_mutex); };
  pthread_atfork(lock, unlock, unlock);
}

// Runs `step` if the guard is still in that state.
template <typename Step>
void leave_state(State expected, Step step) {
  if (is_starting || state.load() != expected) return;
  const SavedErrno saved;
  is_starting = true;
  {
    const BlockedSignals blocked;
    const Lock lock(startup_mutex);
    if (state.load() == expected) step();
  }
  is_starting = false;
}

__attribute__((constructor)) void on_load() {
  const SavedErrno saved;
  resolve_next_symbols();
  decide_whether_to_trace();
  if (state.load() == State::tracing) start_tracer_for_its_layers();
}

}  // namespace

void decide_whether_to_trace() {
  if (environ == nullptr) return;  // The C library has not started yet.
  leave_state(State::undecided, [] {
    read_settings();
    watch_process();
    if (settings.enabled && (settings.trace_unlinked || is_tracer_loaded())) {
      start_tracing();
    } else {
      if (settings.enabled) keep_forks_out_of_waking();
      state.store(State::asleep);
    }
  });
}

bool is_in_run() {
  if (state.load(std::memory_order_acquire) == State::undecided) decide_whether_to_trace();
  return settings.enabled;
}

DFT_NOINLINE void wake() {
  if (is_in_run()) leave_state(State::asleep, start_tracing);
}

}  // namespace dft::guard
