#include "guard/trace/gate.h"

#include <pthread.h>
#include <sys/syscall.h>

#include <csignal>
#include <new>

#include "guard/base/exclusion.h"

namespace dft::guard {

DFT_THREAD_LOCAL Thread* this_thread = nullptr;

namespace {

// From linux/membarrier.h, which older systems have without them.
constexpr int membarrier_on_all_threads = 1 << 3;
constexpr int register_for_membarrier = 1 << 4;

// Guards the list of threads, each `in_use`, the remote ends and the closing tags. A thread holds
// it only inside the gate or with signals blocked, so no signal handler can wait for its own
// thread.
pthread_mutex_t threads_mutex = PTHREAD_MUTEX_INITIALIZER;
// The list only grows: the entry of a thread that has ended is used again.
std::atomic<Thread*> all_threads{nullptr};
Nanoseconds overhead_of_ended_threads = 0;
pthread_key_t thread_end_key;
char closing_tags[8 * 1024];
std::size_t closing_tags_size = 0;

// True on the thread that has closed the gate, which must not wait for itself.
DFT_THREAD_LOCAL bool is_closing_thread = false;

void sleep_briefly() {
  const timespec moment{0, 100 * microsecond};
  raw_syscall(SYS_nanosleep, &moment, nullptr);
}

int thread_id() { return static_cast<int>(raw_syscall(SYS_gettid)); }

Thread* add_thread() {
  const BlockedSignals blocked;
  if (this_thread != nullptr) return this_thread;  // A signal handler was quicker.
  const Lock lock(threads_mutex);
  Thread* thread = all_threads.load();
  while (thread != nullptr && thread->in_use) thread = thread->next;
  if (thread == nullptr) {
    thread = static_cast<Thread*>(records::allocate_or_stop(sizeof(Thread)));
    if (thread == nullptr) return nullptr;
    thread->next = all_threads.load();
    all_threads.store(thread);
  }
  new (&thread->scratch) Thread::Scratch;
  if (!thread->stack.start(thread_id())) return nullptr;
  thread->remote_end_count = 0;
  thread->deferred_signals = 0;
  thread->is_starting_tracer = false;
  thread->has_ended_tracer = false;
  thread->in_use = true;
  // pthread_setspecific may allocate, and so reach a wrapper.
  thread->inside = true;
  this_thread = thread;
  pthread_setspecific(thread_end_key, thread);
  thread->inside = false;
  return thread;
}

void end_thread(void*) {
  const SavedErrno saved;
  const BlockedSignals blocked;
  Gate gate;
  if (!gate) return;
  Thread& thread = *gate;
  thread.stack.end_all_spans();
  gate.leave();
  const Lock lock(threads_mutex);
  overhead_of_ended_threads += thread.stack.overhead();
  thread.in_use = false;
  this_thread = nullptr;
}

// Waits while another thread has the gate closed. False if that thread ends the trace for good.
bool close_gate() {
  while (true) {
    State found = State::tracing;
    if (state.compare_exchange_strong(found, State::paused)) return true;
    if (found != State::paused) return false;
    sleep_briefly();
  }
}

// False if a thread stays inside, as in a write to a server that does not answer.
bool wait_until_all_have_left() {
  constexpr Nanoseconds timeout = 30 * second;
  raw_syscall(SYS_membarrier, membarrier_on_all_threads, 0);
  const Nanoseconds deadline = now() + timeout;
  for (const Thread* thread = all_threads.load(); thread != nullptr; thread = thread->next) {
    while (thread->inside.load(std::memory_order_acquire)) {
      if (now() > deadline) return false;
      sleep_briefly();
    }
  }
  return true;
}

// Call with `threads_mutex` held.
void end_remotely_ended_spans(Thread& thread) {
  for (std::size_t index = 0; index < thread.remote_end_count; ++index) {
    thread.stack.end_span_at(thread.remote_ends[index].span, thread.remote_ends[index].time);
  }
  thread.remote_end_count = 0;
  thread.has_remote_ends = false;
}

void write_ending(std::string_view cause, int signal, const char* next_program) {
  const Lock lock(threads_mutex);
  const Nanoseconds start = now();
  Nanoseconds overhead = overhead_of_ended_threads;
  for (Thread* thread = all_threads.load(); thread != nullptr; thread = thread->next) {
    if (!thread->in_use) continue;
    end_remotely_ended_spans(*thread);
    thread->stack.write_folds();
    overhead += thread->stack.overhead();
  }
  if (!records::is_started()) return;

  const Nanoseconds end = now();
  records::begin_ending();
  for (Thread* thread = all_threads.load(); thread != nullptr; thread = thread->next) {
    if (thread->in_use) thread->stack.write_open_spans(end);
  }
  if (next_program != nullptr) {
    records::write_started_program(static_cast<int>(raw_syscall(SYS_getpid)), next_program);
  }
  FixedText<192> tags;
  add_tag(tags, tag::ending, cause);
  if (signal != TraceEnding::no_signal) add_tag(tags, tag::signal, signal);
  add_tag(tags, tag::overhead, overhead + now() - start);
  records::finish_ending(tags, {closing_tags, closing_tags_size});
}

}  // namespace

DFT_NOINLINE Thread* Gate::enter_slowly() {
  if (!may_trace() || is_closing_thread) return nullptr;
  const SavedErrno saved;
  if (state.load() == State::undecided) decide_whether_to_trace();
  while (!is_inside_gate()) {
    const State current = state.load(std::memory_order_acquire);
    if (current == State::paused) {
      sleep_briefly();
      continue;
    }
    if (current != State::tracing) return nullptr;
    Thread* thread = this_thread != nullptr ? this_thread : add_thread();
    if (thread == nullptr) return nullptr;
    if (try_to_enter(*thread)) return thread;
  }
  return nullptr;
}

// A handler that ThreadSanitizer has put off must not run inside, where its I/O is not recorded.
DFT_NOINLINE void Gate::step_in_after_queued_handlers(Thread& thread) {
  const BlockedSignals blocked;
  thread.inside.store(true, std::memory_order_relaxed);
}

DFT_NOINLINE void Gate::apply_remote_ends(Thread& thread) {
  const SavedErrno saved;
  const Lock lock(threads_mutex);
  end_remotely_ended_spans(thread);
}

DFT_NOINLINE void Gate::deliver_deferred_signals(Thread& thread) {
  unblock_signals(thread.deferred_signals.exchange(0));
}

TraceEnding::TraceEnding(std::string_view cause, int signal, const char* next_program) {
  if (!is_tracing() || is_inside_gate() || is_closing_thread) return;
  const SavedErrno saved;
  if (records::is_vfork_child()) return;

  const BlockedSignals blocked;
  closed_gate_ = close_gate();
  if (!closed_gate_) return;
  is_closing_thread = true;
  if (is_watched_by_sanitizer()) AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
  if (wait_until_all_have_left()) write_ending(cause, signal, next_program);
  if (is_watched_by_sanitizer()) AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

TraceEnding::~TraceEnding() {
  if (!closed_gate_) return;
  state.store(next_state_, std::memory_order_release);
  is_closing_thread = false;
}

void open_gate() {
  pthread_key_create(&thread_end_key, end_thread);
  // This is quick only while the process has one thread.
  raw_syscall(SYS_membarrier, register_for_membarrier, 0);
  state.store(State::tracing);
}

void forget_other_threads() {
  threads_mutex = PTHREAD_MUTEX_INITIALIZER;
  overhead_of_ended_threads = 0;
  for (Thread* thread = all_threads.load(); thread != nullptr; thread = thread->next) {
    thread->in_use = thread == this_thread;
    if (!thread->in_use) thread->inside = false;
  }
  if (this_thread != nullptr) this_thread->stack.continue_in_forked_child(thread_id());
  // Another of the parent's threads may have been ending its trace.
  state.store(State::tracing);
}

DFT_NOINLINE void end_remote_span(SpanToken span) {
  const Lock lock(threads_mutex);
  for (Thread* thread = all_threads.load(); thread != nullptr; thread = thread->next) {
    const std::optional<SpanHandle> handle = thread->handle_of(span);
    if (!handle || !thread->in_use) continue;
    if (thread->remote_end_count == std::size(thread->remote_ends)) return;
    thread->remote_ends[thread->remote_end_count++] = {*handle, now()};
    thread->has_remote_ends = true;
  }
}

void set_closing_tags(std::string_view tags) {
  const Lock lock(threads_mutex);
  if (tags.size() > sizeof closing_tags) return;
  std::memcpy(closing_tags, tags.data(), tags.size());
  closing_tags_size = tags.size();
}

}  // namespace dft::guard
