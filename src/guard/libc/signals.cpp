#include "guard/libc/signals.h"

#include <sys/syscall.h>
#include <ucontext.h>

#include <csignal>

#include "guard/base/exclusion.h"
#include "guard/trace/gate.h"

namespace dft::guard {
namespace {

using Action = struct sigaction;
using Handler = void (*)(int);
using FullHandler = void (*)(int, siginfo_t*, void*);

// What the program asked for, for each signal that the kernel sends to on_signal.
struct ProgramAction {
  std::atomic<Handler> handler;
  std::atomic<int> flags;
  sigset_t mask;
};

ProgramAction program_actions[NSIG];
std::atomic<bool> is_watching_signals{false};

int set_kernel_action(int signal, const Action* action, Action* old);
void adopt_action(int signal);

// Whether the default action ends the process, and the guard makes the trace whole first.
bool catches_default_action(int signal) {
  constexpr SignalSet uncatchable_or_harmless =
      set_of(SIGKILL) | set_of(SIGSTOP) | set_of(SIGCHLD) | set_of(SIGCONT) | set_of(SIGTSTP) |
      set_of(SIGTTIN) | set_of(SIGTTOU) | set_of(SIGURG) | set_of(SIGWINCH);
  // ThreadSanitizer puts off every handler until it sees fit, so the process might not end at all.
  if (is_watched_by_sanitizer()) return false;
  // Libraries look for a real-time signal that has no handler, and some ask the kernel directly.
  return signal <= SIGSYS && (uncatchable_or_harmless & set_of(signal)) == 0;
}

// A fault would only happen again if it were put off.
bool is_fault(int signal, const siginfo_t& details) {
  constexpr SignalSet faults = set_of(SIGSEGV) | set_of(SIGBUS) | set_of(SIGILL) | set_of(SIGFPE) |
                               set_of(SIGTRAP) | set_of(SIGSYS);
  return (faults & set_of(signal)) != 0 && details.si_code > 0;
}

// Makes the signal pending on this thread again, with the same details.
void send_again(int signal, siginfo_t* details) {
  block_signals(set_of(signal));
  const long pid = raw_syscall(SYS_getpid);
  const long thread = raw_syscall(SYS_gettid);
  if (raw_syscall(SYS_rt_tgsigqueueinfo, pid, thread, signal, details) != 0) {
    raw_syscall(SYS_tgkill, pid, thread, signal);
  }
}

void defer(Thread& thread, int signal, siginfo_t* details, ucontext_t& context) {
  const SavedErrno saved;
  send_again(signal, details);
  sigaddset(&context.uc_sigmask, signal);  // It stays blocked when this handler returns.
  thread.deferred_signals |= set_of(signal);
}

void restore_default(int signal) {
  Action action{};
  action.sa_mask = program_actions[signal].mask;
  action.sa_flags = program_actions[signal].flags;
  action.sa_handler = SIG_DFL;
  set_kernel_action(signal, &action, nullptr);
}

void take_default_action(int signal, siginfo_t* details) {
  const SavedErrno saved;
  const TraceEnding ending(ending::signal, signal);
  restore_default(signal);
  send_again(signal, details);
  // A fault arrives as this handler returns, so that a core dump shows the faulting instruction.
  if (is_fault(signal, *details)) return;
  unblock_signals(set_of(signal));
  // Only the first process of a container gets here, since default actions do not end it.
  adopt_action(signal);
}

void on_signal(int signal, siginfo_t* details, void* context) {
  if (is_inside_gate() && !is_fault(signal, *details)) {
    defer(*this_thread, signal, details, *static_cast<ucontext_t*>(context));
    return;
  }
  const ProgramAction& action = program_actions[signal];
  const Handler handler = action.handler;
  if (handler == SIG_DFL) {
    take_default_action(signal, details);
    return;
  }
  if ((action.flags & SA_RESETHAND) != 0) {
    restore_default(signal);
    adopt_action(signal);
  }
  // A handler that takes only the signal's number ignores the rest, as it does when the kernel
  // calls it.
  reinterpret_cast<FullHandler>(reinterpret_cast<void (*)()>(handler))(signal, details, context);
  // When a handler returns to abort(), glibc restores the default action without telling us.
  if (signal == SIGABRT) {
    const TraceEnding ending(ending::signal, signal);
  }
}

bool is_ours(Handler handler) {
  return reinterpret_cast<void*>(handler) == reinterpret_cast<void*>(&on_signal);
}

// Puts on_signal in front of the action that the kernel has.
void adopt_action(int signal) {
  const SavedErrno saved;
  // A child of vfork shares our table but not the parent's actions.
  if (!is_watching_signals || records::is_vfork_child()) return;
  Action action{};
  if (set_kernel_action(signal, nullptr, &action) != 0) return;
  const Handler handler = action.sa_handler;
  if (handler == SIG_IGN || is_ours(handler)) return;
  if (handler == SIG_DFL && !catches_default_action(signal)) return;

  ProgramAction& own = program_actions[signal];
  own.mask = action.sa_mask;
  own.flags = action.sa_flags;
  own.handler = handler;
  action.sa_sigaction = on_signal;
  action.sa_flags = static_cast<int>((action.sa_flags | SA_SIGINFO) & ~SA_RESETHAND);
  if (handler == SIG_DFL) action.sa_flags |= SA_ONSTACK;
  set_kernel_action(signal, &action, nullptr);
}

template <typename Real>
Handler set_handler(int signal, Real real) {
  const Handler old = real();
  if (old == SIG_ERR) return old;
  const Handler shown = is_ours(old) ? program_actions[signal].handler.load() : old;
  adopt_action(signal);
  return shown;
}

}  // namespace

DFT_WRAP(int, sigaction, (int signal, const Action* action, Action* old)) {
  if (set_kernel_action(signal, action, old) != 0) return -1;
  if (old != nullptr && is_ours(old->sa_handler)) {
    const ProgramAction& own = program_actions[signal];
    // siginterrupt changes this flag behind our back.
    old->sa_flags = (own.flags & ~SA_RESTART) | (old->sa_flags & SA_RESTART);
    old->sa_mask = own.mask;
    old->sa_handler = own.handler;
  }
  if (action != nullptr) adopt_action(signal);
  return 0;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DFT_SET_HANDLER(name)                                                    \
  DFT_WRAP(Handler, name, (int number, Handler handler)) {                       \
    return set_handler(number, [&] { return DFT_NEXT(name)(number, handler); }); \
  }
// NOLINTEND(bugprone-macro-parentheses)

DFT_SET_HANDLER(signal)
DFT_SET_HANDLER(ssignal)
DFT_SET_HANDLER(bsd_signal)
DFT_SET_HANDLER(sysv_signal)
DFT_SET_HANDLER(__sysv_signal)
DFT_SET_HANDLER(sigset)

namespace {

int set_kernel_action(int signal, const Action* action, Action* old) {
  return DFT_NEXT(sigaction)(signal, action, old);
}

}  // namespace

void watch_signals() {
  is_watching_signals = true;
  for (int signal = 1; signal < NSIG; ++signal) adopt_action(signal);
}

}  // namespace dft::guard
