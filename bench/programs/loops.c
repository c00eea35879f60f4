// Usage: loops KIND COUNT FILE. Repeats one short call, and prints the nanoseconds that each took.
// With -DANNOTATED its functions are spans.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef ANNOTATED
#include <dftracer/dftracer.h>
#else
#define DFTRACER_C_INIT(log_file, data_dirs, process_id)
#define DFTRACER_C_FINI()
#define DFTRACER_C_FUNCTION_START()
#define DFTRACER_C_FUNCTION_END()
#endif

static char block[4096];

__attribute__((noinline)) static void empty(void) {
  DFTRACER_C_FUNCTION_START();
  __asm__ volatile("");
  DFTRACER_C_FUNCTION_END();
}

__attribute__((noinline)) static void write_block(int fd, long number) {
  DFTRACER_C_FUNCTION_START();
  if (pwrite(fd, block, sizeof block, number % 4096 * sizeof block) < 0) abort();
  DFTRACER_C_FUNCTION_END();
}

static double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  DFTRACER_C_INIT(NULL, NULL, NULL);
  long count = atol(argv[2]);
  int fd = open(argv[3], O_CREAT | O_RDWR, 0644);
  double start = now_ns();
  if (strcmp(argv[1], "spans") == 0) {
    for (long i = 0; i < count; i++) empty();
  } else if (strcmp(argv[1], "blocks") == 0) {
    for (long i = 0; i < count; i++) write_block(fd, i);
  } else {
    // The cheapest transfer, so that what a tracer adds stands out from the system call's own
    // noise.
    for (long i = 0; i < count; i++) {
      if (pread(fd, block, 1, 0) < 0) abort();
    }
  }
  // Inside the time, since a tracer may put off its writing until then.
  DFTRACER_C_FINI();
  printf("%.2f\n", (now_ns() - start) / count);
  return 0;
}
