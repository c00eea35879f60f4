// Programs that go around the usual ways of starting, ending and calling.
#include "common.h"

#include <sched.h>
#include <time.h>

static int cloned_work(void* unused) {
  put("cloned", 500);
  return unused != NULL;
}

static void clones(void) {
  static char stack[1 << 16];
  SHOW(status_of(MUST(clone(cloned_work, stack + sizeof stack, SIGCHLD, NULL))));
}

static void shell_without_environment(void) {
  clearenv();
  SHOW(system("/bin/cp first copy"));
}

static pthread_barrier_t all_started;

static void* thread_work(void* unused) {
  put("threads", 1000);
  pthread_barrier_wait(&all_started);
  return unused;
}

static void threads_in_little_memory(void) {
  pthread_t threads[32];
  pthread_attr_t small;
  const struct rlimit limit = {64 << 20, 64 << 20};
  MUST(setrlimit(RLIMIT_AS, &limit));
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 16);
  pthread_barrier_init(&all_started, NULL, COUNT(threads));
  for (size_t i = 0; i < COUNT(threads); i++)
    MUST(-pthread_create(&threads[i], &small, thread_work, NULL));
  for (size_t i = 0; i < COUNT(threads); i++) pthread_join(threads[i], NULL);
}

static void thread_without_memory(void) {
  pthread_t thread;
  pthread_attr_t given;
  static char stack[1 << 18] __attribute__((aligned(4096)));
  const struct rlimit limit = {1 << 20, 1 << 20};
  pthread_attr_init(&given);
  pthread_attr_setstack(&given, stack, sizeof stack);
  pthread_barrier_init(&all_started, NULL, 1);
  free(malloc(1));
  MUST(setrlimit(RLIMIT_AS, &limit));
  MUST(-pthread_create(&thread, &given, thread_work, NULL));
  pthread_join(thread, NULL);
}

static long nanoseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

// Returns the time that it took, if it is a miss.
static long look_up(int misses) {
  DFTRACER_C_FUNCTION_START();
  const long start = misses ? nanoseconds() : 0;
  long taken = 0;
  while (misses && taken < 250000) taken = nanoseconds() - start;
  DFTRACER_C_FUNCTION_END();
  return taken;
}

static void rare_misses(void) {
  long taken = 0;
  for (int i = 1; i <= 4000000; i++) taken += look_up(i % 5000 == 0);
  dprintf(create("varying"), "%ld", taken);
}

int main(int argc, char** argv) {
  const struct Case cases[] = {CASE(clones), CASE(shell_without_environment),
                               CASE(threads_in_little_memory), CASE(thread_without_memory),
                               CASE(rare_misses)};
  return argc < 2 ? 2 : run_case(cases, COUNT(cases), argv);
}
