// Frequent, short calls, which the guard folds.
#include "common.h"

#include <sys/file.h>
#include <sys/syscall.h>
#include <time.h>

static long now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}

// A known call tree.

static void leaf(void) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_END();
}

static void save(int fd, size_t size) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");
  MUST(pwrite(fd, zeros, size, 0));
  DFTRACER_C_FUNCTION_END();
}

static void descend(int levels) {
  DFTRACER_C_FUNCTION_START();
  if (levels > 1) descend(levels - 1);
  DFTRACER_C_FUNCTION_END();
}

static void step(int number, int even, int odd) {
  DFTRACER_C_FUNCTION_START();
  char byte;
  leaf();
  leaf();
  save(number % 2 ? odd : even, number % 4 < 2 ? 100 : 5000);
  if (number % 10 == 0) descend(3);
  if (number % 1000 == 999) MUST(pread(even, &byte, 1, 0));
  // This read fails, because of its offset.
  if (number % 5 == 0) MUST(pread(even, &byte, 1, -1) + 1);
  DFTRACER_C_FUNCTION_END();
}

static void* worker(void* number) {
  DFTRACER_C_FUNCTION_START();
  int fd = MUST(open("shared", O_CREAT | O_WRONLY, 0644));
  for (long i = 0; i < 1000 * ((long)number + 1); i++) save(fd, 10);
  DFTRACER_C_FUNCTION_END();
  return NULL;
}

static void tree(void) {
  int even = MUST(open("even", O_CREAT | O_RDWR, 0644));
  int odd = MUST(open("odd", O_CREAT | O_RDWR, 0644));
  for (int i = 0; i < 8000; i++) step(i, even, odd);
  for (int i = 0; i < 3000; i++) save(odd, 1);
  // The same number, and now another file.
  close(odd);
  odd = create("reused");
  for (int i = 0; i < 3000; i++) save(odd, 1);
  in_threads(worker);
}

// Times.

static long spun_ns;

static void spin(long nanoseconds) {
  DFTRACER_C_FUNCTION_START();
  long start = now_ns(), end = start;
  while (end - start < nanoseconds) end = now_ns();
  spun_ns += end - start;
  DFTRACER_C_FUNCTION_END();
}

// Prints the time inside the calls and the time around them, between which their traced time must
// lie.
static void times(void) {
  long start = now_ns();
  for (int i = 0; i < 500000; i++) spin(i % 2 ? 1000 : 5000);
  printf("{\"inside\": %ld, \"around\": %ld}\n", spun_ns, now_ns() - start);
}

static void sometimes_slow(int slow) {
  DFTRACER_C_FUNCTION_START();
  if (slow) usleep(100000);
  DFTRACER_C_FUNCTION_END();
}

static int main_thread_waits_for_lock(void) {
  char call[16] = {0};
  int fd = MUST(open("/proc/self/syscall", O_RDONLY));
  MUST(read(fd, call, sizeof call - 1));
  close(fd);
  return atoi(call) == SYS_flock;
}

// The delay starts only once the main thread waits, however late that is.
static void* unlock_later(void* fd) {
  while (!main_thread_waits_for_lock()) usleep(1000);
  usleep(100000);
  close((long)fd);
  return NULL;
}

static void rare_slow_calls(void) {
  for (int i = 0; i < 300000; i++) sometimes_slow(i == 123457 || i == 250001);

  pthread_t thread;
  int fd = create("locked");
  long holder = create("locked");
  for (int i = 0; i < 50000; i++) {
    if (i == 34567) {
      MUST(flock(fd, LOCK_UN) + flock(holder, LOCK_EX));
      pthread_create(&thread, NULL, unlock_later, (void*)holder);
    }
    MUST(flock(fd, LOCK_SH));
  }
  pthread_join(thread, NULL);
}

// Memory. Each case prints the peak in KiB after a tenth of its work, and after all of it.

static void print_peak(void) {
  char line[200];
  long peak = 0;
  FILE* status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status)) sscanf(line, "VmHWM: %ld", &peak);
  fclose(status);
  printf("%ld ", peak);
}

static void many_calls(void) {
  for (int i = 1; i <= 100000000; i++) {
    leaf();
    if (i == 10000000) print_peak();
  }
  print_peak();
}

static void many_files(void) {
  char path[4096];
  for (int i = 1; i <= 100000; i++) {
    snprintf(path, sizeof path, "%s-%d", arguments[0], i);
    put(path, 1);
    unlink(path);
    if (i == 10000) print_peak();
  }
  print_peak();
}

int main(int argc, char** argv) {
  const struct Case cases[] = {CASE(tree), CASE(times), CASE(rare_slow_calls), CASE(many_calls),
                               CASE(many_files)};
  return argc < 2 ? 2 : run_case(cases, COUNT(cases), argv);
}
