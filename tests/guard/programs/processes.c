// Ways in which processes and threads begin and end.
#include "common.h"

#include <spawn.h>
#include <stdatomic.h>
#include <sys/syscall.h>

static char self[] = "/proc/self/exe";
static char* const echo_command[] = {"self", "echo", "a", "b c", "", NULL};

static void echo(void) {
  for (char** word = arguments; *word; word++) printf("[%s]", *word);
  SHOW(create("echoed"));
}

static void child_work(void) { put("child", 300); }

// Both processes flush the same buffered text.
static void forks(void) {
  FILE* stream = fopen("buffered", "w");
  int fd = create("shared");
  fputs("written twice", stream);
  for (int i = 0; i < 2000; i++) MUST(write(fd, zeros, 1));
  in_child(child_work);
  MUST(write(fd, zeros, 1));
  fclose(stream);
}

static void outlived_by_a_child(void) {
  int ends[2];
  char byte;
  MUST(pipe(ends));
  if (MUST(fork()) != 0) return;
  close(ends[1]);
  MUST(read(ends[0], &byte, 1));
  usleep(200000);
  child_work();
  _exit(0);
}

static void vforks(void) {
  int fd = create("parent"), other = create("other");
  for (int i = 0; i < 2; i++) {
    pid_t child = vfork();
    if (child == 0) {
      dup2(other, fd);
      close(other);
      signal(SIGTERM, SIG_IGN);
      execv(i == 0 ? "/no/such/program" : self, echo_command);
      MUST(write(fd, "exec failed\n", 12));
      _exit(127);
    }
    SHOW(status_of(child));
    MUST(write(fd, zeros, 10) + write(other, zeros, 20));
  }
  SHOW(signal(SIGTERM, SIG_DFL) == SIG_DFL);
}

static void exec_by(int way, char* path) {
  if (way == 0) execl(path, "self", "echo", "1", "2", "3", "4", "5", "6", "7", "8", NULL);
  if (way == 1) execlp(path, "self", "echo", "execlp", NULL);
  if (way == 2) execle(path, "self", "echo", "execle", NULL, environ);
  if (way == 3) execv(path, echo_command);
  if (way == 4) execvp(path, echo_command);
  if (way == 5) execve(path, echo_command, environ);
  if (way == 6) execvpe(path, echo_command, environ);
  if (way == 7) fexecve(open(path, O_RDONLY | O_CLOEXEC), echo_command, environ);
  if (way == 8) execveat(AT_FDCWD, path, echo_command, environ, 0);
}

static void execs(void) {
  for (int way = 0; way < 9; way++) {
    pid_t child = MUST(fork());
    if (child == 0) {
      child_work();
      exec_by(way, self);
      _exit(127);
    }
    SHOW(status_of(child));
  }
}

static void execs_that_fail(void) {
  for (int way = 0; way < 9; way++) {
    put("between", 11);
    exec_by(way, "/no/such/program");
    printf("errno %d\n", errno);
  }
}

static void exec_in_a_span(void) {
  DFTRACER_C_FUNCTION_START();
  exec_by(3, self);
  DFTRACER_C_FUNCTION_END();
}

static void spawns(void) {
  pid_t child;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 1, "spawned", O_CREAT | O_WRONLY, 0644);
  SHOW(posix_spawn(&child, self, &actions, NULL, echo_command, environ));
  SHOW(status_of(child));
  SHOW(posix_spawnp(&child, "no-such-program", NULL, NULL, echo_command, environ));
  SHOW(system("exit 3"));
}

static void last_words(void) { put("last_words", 13); }

static void leave(void (*way)(int)) {
  DFTRACER_C_FUNCTION_START();
  atexit(last_words);
  at_quick_exit(last_words);
  fputs("flushed only by exit", fopen("buffered", "w"));
  way(3);
  DFTRACER_C_FUNCTION_END();
}

static void by_exit(void) { leave(exit); }
static void by_underscore_exit(void) { leave(_exit); }
static void by_capital_exit(void) { leave(_Exit); }
static void by_quick_exit(void) { leave(quick_exit); }

static void* finish_late(void* unused) {
  usleep(20000);
  last_words();
  return unused;
}

static void by_pthread_exit(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, finish_late, NULL);
  pthread_exit(NULL);
}

// Threads.

static atomic_int stop;

static void* many_files(void* number) {
  char name[32];
  for (int i = 0; i < 100; i++) {
    snprintf(name, sizeof name, "file-%ld-%d", (long)number, i % 20);
    put(name, 100 + (long)number);
    FILE* stream = fopen(name, "a");
    fprintf(stream, "%d", i);
    fclose(stream);
  }
  return NULL;
}

static void threads_reuse_numbers(void) { in_threads(many_files); }

static void* one_write(void* unused) {
  put("shared", 1);
  return unused;
}

static void short_threads(void) {
  for (int i = 0; i < 250; i++) in_threads(one_write);
}

static void write_in_handler(int signal) { put("from_handler", signal); }

// ThreadSanitizer takes this signal for an asynchronous one. It keeps it, and runs the handler
// inside the next call that it intercepts, even one that the guard makes.
static void* signal_self_and_write(void* fd) {
  for (int i = 0; i < 300; i++) {
    syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), SIGUSR1);
    MUST(write(*(int*)fd, zeros, 1));
  }
  return NULL;
}

static void signals_in_a_new_thread(void) {
  int fd = create("from_thread");
  pthread_t thread;
  signal(SIGUSR1, write_in_handler);
  pthread_create(&thread, NULL, signal_self_and_write, &fd);
  pthread_join(thread, NULL);
}

static void smallest_stack(void) {
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
  SHOW(pthread_create(&thread, &attributes, one_write, NULL));
  pthread_join(thread, NULL);
}

static void write_at_thread_end(void* path) { put(path, 17); }

static void* set_key(void* unused) {
  pthread_key_t key;
  pthread_key_create(&key, write_at_thread_end);
  pthread_setspecific(key, "key_destructor");
  return one_write(unused);
}

static void thread_destructors(void) { in_threads(set_key); }

// It writes at least once, even if it first runs after it was told to stop.
static void* keep_writing(void* unused) {
  do {
    put("varying", 1);
  } while (!stop);
  return unused;
}

static void fork_beside_threads(void) {
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, keep_writing, NULL);
  for (int i = 0; i < 40; i++) SHOW(in_child(child_work));
  stop = 1;
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

static void exec_fails_beside_threads(void) {
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, keep_writing, NULL);
  for (int i = 0; i < 50; i++) {
    exec_by(3, "/no/such/program");
    usleep(100);
  }
  stop = 1;
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

static void* wait_for_a_line(void* stream) {
  char line[10];
  return fgets(line, sizeof line, stream);
}

static void thread_holds_a_stream(void) {
  pthread_t thread;
  int ends[2];
  MUST(pipe(ends));
  pthread_create(&thread, NULL, wait_for_a_line, fdopen(ends[0], "r"));
  fputs("flushed by exit", fopen("buffered", "w"));
  usleep(20000);
}

static void become_daemon(void) {
  child_work();
  MUST(daemon(1, 0));
  put("daemon", 19);
  MUST(write(1, zeros, 23));
}

// The pipe closes when the daemon ends.
static void daemons(void) {
  int ends[2];
  char byte;
  MUST(pipe(ends));
  SHOW(in_child(become_daemon));
  close(ends[1]);
  MUST(read(ends[0], &byte, 1));
}

static void start_writers(void) {
  pthread_t thread;
  for (int i = 0; i < 2; i++) pthread_create(&thread, NULL, keep_writing, NULL);
  usleep(5000);
}

static void threads_outlive_main(void) {
  for (int i = 0; i < 10; i++) SHOW(in_child(start_writers));
  start_writers();
}

static void* wait_in_read(void* ends) {
  char byte;
  pthread_cleanup_push(write_at_thread_end, "cleanup");
  MUST(read(*(int*)ends, &byte, 1));
  pthread_cleanup_pop(0);
  return NULL;
}

// No call here is a cancellation point, so a pending request must wait for the last line.
static void* not_cancellable(void* unused) {
  struct stat status;
  pthread_cancel(pthread_self());
  for (int i = 0; i < 20000; i++) stat("first", &status);
  mkdir("reached", 0755);
  pthread_testcancel();
  return unused;
}

static void cancellation(void) {
  void* (*const jobs[])(void*) = {wait_in_read, keep_writing, keep_writing, keep_writing,
                                  not_cancellable};
  int ends[2];
  MUST(pipe(ends));
  for (size_t i = 0; i < COUNT(jobs); i++) {
    pthread_t thread;
    void* result;
    pthread_create(&thread, NULL, jobs[i], ends);
    usleep(3000);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    SHOW(result == PTHREAD_CANCELED);
  }
}

int main(int argc, char** argv) {
  // clang-format off
  const struct Case cases[] = {
      CASE(echo), CASE(forks), CASE(outlived_by_a_child), CASE(vforks), CASE(execs),
      CASE(execs_that_fail), CASE(exec_in_a_span), CASE(spawns), CASE(by_exit),
      CASE(by_underscore_exit), CASE(by_capital_exit), CASE(by_quick_exit), CASE(by_pthread_exit),
      CASE(threads_reuse_numbers), CASE(short_threads), CASE(signals_in_a_new_thread),
      CASE(smallest_stack), CASE(thread_destructors), CASE(fork_beside_threads),
      CASE(threads_outlive_main), CASE(cancellation), CASE(exec_fails_beside_threads),
      CASE(thread_holds_a_stream), CASE(daemons),
  };
  // clang-format on
  return argc < 2 ? 2 : run_case(cases, COUNT(cases), argv);
}
