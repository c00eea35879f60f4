// Signals: default actions, the program's own handlers, and what handlers may do.
#include "common.h"

#include <setjmp.h>
#include <sys/signalfd.h>

static volatile sig_atomic_t handled;
static int chosen;
static sigjmp_buf landing;

static void count(int signal) { handled += signal != 0; }

static void handle(int signal, void (*handler)(int), int flags) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
  MUST(sigaction(signal, &action, NULL));
}

static void describe(int signal) {
  struct sigaction action = {0};
  sigset_t blocked;
  int result = sigaction(signal, NULL, &action);
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  const char* handler = "other";
  if (action.sa_handler == SIG_DFL) handler = "default";
  if (action.sa_handler == SIG_IGN) handler = "ignored";
  if (action.sa_handler == count) handler = "count";
  // The C library adds a flag of its own to any action that it sets.
  int flags = action.sa_flags & (SA_SIGINFO | SA_RESTART | SA_ONSTACK | SA_NODEFER | SA_RESETHAND);
  printf("%d: %d %s %x %d %d\n", signal, result, handler, flags,
         sigismember(&action.sa_mask, SIGHUP), sigismember(&blocked, signal));
}

// Libraries such as Python's install a handler only where they find the default.
static void dispositions(void) {
  stack_t stack;
  for (int signal = 0; signal <= NSIG; signal++) describe(signal);
  SHOW(sigaltstack(NULL, &stack) + stack.ss_flags);
  SHOW(signal(SIGTERM, count) == SIG_DFL);
  describe(SIGTERM);
  SHOW(signal(SIGTERM, SIG_IGN) == count);
  SHOW(raise(SIGTERM));
  SHOW(sysv_signal(SIGINT, count) == SIG_DFL);
  SHOW(raise(SIGINT) + handled);
  describe(SIGINT);
  SHOW(signal(SIGKILL, count) == SIG_ERR);
  SHOW(raise(SIGCHLD) + raise(SIGWINCH) + raise(SIGURG) + raise(SIGCONT));
}

static void die(void) {
  DFTRACER_C_FUNCTION_START();
  for (int i = 0; i < 300; i++) put("work", 7);
  kill(getpid(), chosen);
  DFTRACER_C_FUNCTION_END();
}

static void terminated(void) {
  chosen = SIGTERM;
  die();
}

// In children, since a shell cannot tell death by a signal from an exit status.
static void fatal_signals(void) {
  const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGUSR1, SIGUSR2,
                       SIGPIPE, SIGALRM, SIGTERM, SIGXCPU};
  for (size_t i = 0; i < COUNT(fatal); i++) {
    chosen = fatal[i];
    SHOW(in_child(die));
  }
}

static void abort_now(void) {
  put("work", 7);
  abort();
}

static void fault(void) {
  int* volatile null = NULL;
  put("work", 7);
  *null = 1;
}

static void stack_overflow(void) {
  volatile char frame[1000];
  frame[0] = 1;
  if (frame[0]) stack_overflow();
  frame[1] = 0;
}

static void carry_on(int signal) { siglongjmp(landing, signal); }

// As a test runner or an interpreter does.
static void crashes_survived(void) {
  handle(SIGABRT, carry_on, 0);
  handle(SIGSEGV, carry_on, 0);
  if (sigsetjmp(landing, 1) == 0) abort_now();
  if (sigsetjmp(landing, 1) == 0) fault();
  handle(SIGABRT, count, 0);
  raise(SIGABRT);
}

static void crashes(void) {
  SHOW(in_child(abort_now));
  SHOW(in_child(fault));
}

static void save_and_exit(int signal) {
  put("checkpoint", 500);
  exit(signal);
}

static void save_and_exit_at_once(int signal) {
  put("checkpoint", 500);
  _exit(signal);
}

static void save_and_raise(int number) {
  put("checkpoint", 500);
  signal(number, SIG_DFL);
  raise(number);
}

static void raise_again(int signal) { raise(signal); }

static void own_handlers(void) {
  void (*const handlers[])(int) = {count, save_and_exit, save_and_exit_at_once, save_and_raise};
  chosen = SIGTERM;
  for (size_t i = 0; i < COUNT(handlers); i++) {
    handle(SIGTERM, handlers[i], 0);
    SHOW(in_child(die));
  }
  handle(SIGTERM, raise_again, SA_RESETHAND);
  SHOW(in_child(die));
}

static void note_value(int signal, siginfo_t* about, void* context) {
  handled = signal == about->si_signo && context && about->si_pid == getpid()
                ? about->si_value.sival_int
                : -1;
}

static void details_and_waiting(void) {
  struct sigaction action = {.sa_sigaction = note_value, .sa_flags = SA_SIGINFO};
  MUST(sigaction(SIGUSR1, &action, NULL));
  MUST(sigqueue(getpid(), SIGUSR1, (union sigval){.sival_int = 42}));
  SHOW(handled);

  sigset_t set;
  struct signalfd_siginfo received;
  sigemptyset(&set);
  sigaddset(&set, SIGTERM);
  sigprocmask(SIG_BLOCK, &set, NULL);
  kill(getpid(), SIGTERM);
  put("work", 7);
  SHOW(sigwaitinfo(&set, NULL));
  kill(getpid(), SIGTERM);
  SHOW(read(signalfd(-1, &set, 0), &received, sizeof received));

  int ends[2];
  MUST(pipe(ends));
  handle(SIGALRM, count, 0);
  // The timer repeats, since on a busy machine its first signal may come before the read begins.
  const struct itimerval timer = {.it_interval = {0, 50000}, .it_value = {0, 50000}};
  MUST(setitimer(ITIMER_REAL, &timer, NULL));
  SHOW(read(ends[0], &received, 1));
  alarm_in(0);
}

static void write_until(int fd, int signals) {
  while (handled < signals) {
    DFTRACER_C_REGION_START(step);
    MUST(write(fd, zeros, 3));
    DFTRACER_C_REGION_END(step);
  }
}

static void work_in_handler(int signal) {
  DFTRACER_C_FUNCTION_START();
  int error = errno;
  put("varying_handler", 5);
  waitpid(-1, NULL, WNOHANG);
  errno = error;
  DFTRACER_C_FUNCTION_END();
  count(signal);
}

static void io_in_handler(void) {
  handle(SIGALRM, work_in_handler, SA_RESTART);
  int fd = create("varying_loop");
  for (int i = 1; i <= 1000; i++) {
    alarm_in(20 + i % 50);
    write_until(fd, i);
  }
}

static void jump(int signal) {
  count(signal);
  siglongjmp(landing, 1);
}

static void longjmp_from_handler(void) {
  handle(SIGALRM, jump, 0);
  int fd = create("varying_loop");
  sigsetjmp(landing, 1);
  if (handled < 500) alarm_in(20 + handled % 50);
  while (handled < 500) lseek(fd, 0, SEEK_SET);
  for (int i = 0; i < 100; i++) put("afterwards", 9);
}

static void* write_for_ever(void* unused) {
  write_until(create("varying_loop"), 1);
  return unused;
}

// A child has no trace until it records something. On a busy machine the signal may be the very
// next thing that happens, so these two make a call before they set the timer.
static void interrupted_at_random(void) {
  put("before_timer", 1);
  alarm_in(3000);
  write_for_ever(NULL);
}

static void interrupted_in_threads(void) {
  put("before_timer", 1);
  alarm_in(5000);
  in_threads(write_for_ever);
}

static void exit_from_handler(void) {
  for (int i = 0; i < 10; i++) {
    handle(SIGALRM, i % 2 ? save_and_exit : save_and_exit_at_once, 0);
    SHOW(in_child(interrupted_at_random));
  }
}

static void killed_at_random(void) {
  for (int i = 0; i < 10; i++)
    SHOW(in_child(i % 2 ? interrupted_at_random : interrupted_in_threads));
}

static void on_a_small_stack(void) {
  stack_t stack = {.ss_sp = malloc(SIGSTKSZ), .ss_size = SIGSTKSZ};
  MUST(sigaltstack(&stack, NULL));
  handle(SIGTERM, save_and_exit_at_once, SA_ONSTACK);
  chosen = SIGTERM;
  SHOW(in_child(die));
}

static void ignored_across_exec(void) {
  signal(SIGHUP, SIG_IGN);
  SHOW(
      system("grep -E '^Sig(Blk|Ign)' /proc/self/status | tail -c 5; kill -HUP $$; kill -TERM $$"));
}

int main(int argc, char** argv) {
  // clang-format off
  const struct Case cases[] = {
      CASE(dispositions), CASE(terminated), CASE(fatal_signals), CASE(crashes), CASE(own_handlers),
      CASE(details_and_waiting), CASE(io_in_handler), CASE(longjmp_from_handler),
      CASE(exit_from_handler), CASE(killed_at_random), CASE(on_a_small_stack),
      CASE(ignored_across_exec), CASE(stack_overflow), CASE(crashes_survived),
  };
  // clang-format on
  return argc < 2 ? 2 : run_case(cases, COUNT(cases), argv);
}
