#include "guard/libc/processes.h"

#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <new>

#include "guard/base/exclusion.h"
#include "guard/libc/async.h"
#include "guard/libc/shapes.h"

namespace dft::guard {
namespace {

// exit() flushes the streams after its last handler. fcloseall is that same step, and closes no
// descriptor.
void flush_streams_and_end(int, void*) {
  if (!is_tracing() || records::is_vfork_child()) return;
  fcloseall();
  end_at_exit();
}

// fork is made inside the gate, so that no signal handler runs in the child while it still has its
// parent's state. The gate is entered in one pthread_atfork handler and left in another, so it
// needs storage that outlasts both. The guard's handlers were registered first, so no handler of
// the program's runs between them.
alignas(Gate) DFT_THREAD_LOCAL char gate_during_fork[sizeof(Gate)];

void before_fork() { new (gate_during_fork) Gate; }

void leave_gate_after_fork() { std::launder(reinterpret_cast<Gate*>(gate_during_fork))->leave(); }

void after_fork_in_child() {
  continue_in_child();
  leave_gate_after_fork();
}

// The child records nothing here, so that one that only calls exec leaves no file.
template <typename Real>
pid_t fork_process(Real real) {
  if (!may_trace()) return real();
  const Nanoseconds start = now();
  const pid_t child = real();
  if (child == 0) return 0;
  const LibcCall made = returned(DFT_CALL(fork), start, child);
  if (const Gate gate; gate) record(*gate, made);
  return child;
}

struct ClonedChild {
  int (*function)(void*);
  void* argument;
};

// When the function returns, glibc ends the child with a system call of its own.
int run_cloned_child(void* data) {
  const ClonedChild child = *static_cast<const ClonedChild*>(data);
  continue_in_child();
  const int status = child.function(child.argument);
  end_at_exit();
  return status;
}

// For a process that is about to give up rights, after which it may be unable to open its trace.
void save_trace_so_far() {
  if (const Gate gate; gate) {
    gate->stack.write_folds();
    records::flush();
  }
}

}  // namespace

void record_pending_io() {
  if (!is_tracing() || records::is_vfork_child()) return;
  if (const Gate gate; gate) {
    record_abandoned_requests(*gate);
    if (records::is_started()) look_for_io_uring(*gate);
  }
}

void watch_process() {
  static std::atomic<bool> is_watching{false};
  const bool was_watching = is_watching.exchange(true);
  if (was_watching || !settings.enabled) return;
  // Exit handlers run in reverse order. These are registered before the one that runs every
  // library's destructors, so they run after it.
  ::on_exit(flush_streams_and_end, nullptr);
  at_quick_exit(end_at_exit);
  pthread_atfork(before_fork, leave_gate_after_fork, after_fork_in_child);
}

void end_at_exit() {
  record_pending_io();
  TraceEnding trace_ending(ending::exit);
  trace_ending.make_final();
}

void continue_in_child() {
  if (!is_tracing()) return;
  const SavedErrno saved;
  const BlockedSignals blocked;
  records::start_in_forked_child();
  forget_open_files();
  forget_requests();
  forget_other_threads();
}

DFT_WRAP(pid_t, fork, ()) { return fork_process(DFT_REAL(fork, ())); }

// This one runs no pthread_atfork handlers.
DFT_WRAP(pid_t, _Fork, ()) {
  const pid_t child = fork_process(DFT_REAL(_Fork, ()));
  if (child == 0) continue_in_child();
  return child;
}

DFT_WRAP(int, clone,
         (int (*function)(void*), void* stack, int flags, void* argument, Word parent_id,
          Word storage, Word child_id)) {
  ClonedChild child{function, argument};
  // Such a child has its own copy of our memory, including `child` and the thread-local data.
  const bool is_like_fork = (flags & (CLONE_VM | CLONE_SETTLS)) == 0;
  if (is_like_fork && is_tracing() && function != nullptr) {
    function = run_cloned_child;
    argument = &child;
  }
  return DFT_NEXT(clone)(function, stack, flags, argument, parent_id, storage, child_id);
}

// A library's constructor may register a handler before the guard has started, and the guard's must
// run after it.
DFT_WRAP(int, on_exit, (void (*handler)(int, void*), void* argument)) {
  decide_whether_to_trace();
  return DFT_NEXT(on_exit)(handler, argument);
}

// NOLINTBEGIN(bugprone-macro-parentheses)

// Each of these takes up to three integers or pointers.
#define DFT_GIVE_UP_RIGHTS(name)                  \
  DFT_WRAP(int, name, (Word a, Word b, Word c)) { \
    save_trace_so_far();                          \
    return DFT_NEXT(name)(a, b, c);               \
  }
// NOLINTEND(bugprone-macro-parentheses)

DFT_GIVE_UP_RIGHTS(setuid)
DFT_GIVE_UP_RIGHTS(setreuid)
DFT_GIVE_UP_RIGHTS(setresuid)
DFT_GIVE_UP_RIGHTS(chroot)

// The parent ends inside glibc, where no wrapper sees it.
DFT_WRAP(int, daemon, (int keep_folder, int keep_streams)) {
  const TraceEnding ending(ending::exit);
  return DFT_NEXT(daemon)(keep_folder, keep_streams);
}

DFT_WRAP(void, _exit, (int status)) {
  end_at_exit();
  DFT_NEXT(_exit)(status);
}

DFT_EXPORT(void, _Exit, (int status)) { wrap__exit(status); }

// Waiting for a child is recorded, so that its time is not taken for the caller's own work.
DFT_WRAP(pid_t, wait, (int* status)) {
  return record_call(DFT_CALL(wait), DFT_REAL(wait, (status)), NoTags());
}

DFT_WRAP(pid_t, waitpid, (pid_t pid, int* status, int options)) {
  return record_call(DFT_CALL(waitpid), DFT_REAL(waitpid, (pid, status, options)), NoTags());
}

DFT_WRAP(pid_t, wait3, (int* status, int options, void* usage)) {
  return record_call(DFT_CALL(wait), DFT_REAL(wait3, (status, options, usage)), NoTags());
}

DFT_WRAP(pid_t, wait4, (pid_t pid, int* status, int options, void* usage)) {
  return record_call(DFT_CALL(waitpid), DFT_REAL(wait4, (pid, status, options, usage)), NoTags());
}

DFT_WRAP(int, waitid, (int kind, id_t id, void* details, int options)) {
  return record_call(DFT_CALL(waitpid), DFT_REAL(waitid, (kind, id, details, options)), NoTags());
}

}  // namespace dft::guard
