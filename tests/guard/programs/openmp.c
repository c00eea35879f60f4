// Parallel regions of three threads, each kind opened by a function of its own.
#include "common.h"

static int fd;

static void work(void) {
  DFTRACER_C_FUNCTION_START();
  MUST(write(fd, zeros, 10));
  DFTRACER_C_FUNCTION_END();
}

static void plain_region(void) {
  DFTRACER_C_FUNCTION_START();
#pragma omp parallel num_threads(3)
  {
    work();
#pragma omp barrier
    work();
  }
  DFTRACER_C_FUNCTION_END();
}

static void dynamic_loop(void) {
  DFTRACER_C_FUNCTION_START();
#pragma omp parallel for num_threads(3) schedule(dynamic)
  for (int i = 0; i < 30; i++) work();
  DFTRACER_C_FUNCTION_END();
}

static void sections(void) {
  DFTRACER_C_FUNCTION_START();
#pragma omp parallel sections num_threads(3)
  {
    work();
#pragma omp section
    work();
  }
  DFTRACER_C_FUNCTION_END();
}

static void frequent_regions(void) {
  DFTRACER_C_FUNCTION_START();
  long sum = 0;
  for (int round = 0; round < 1000; round++) {
#pragma omp parallel for num_threads(3) reduction(+ : sum)
    for (int i = 0; i < 3; i++) {
      work();
      sum += i;
    }
  }
  printf("%ld\n", sum);
  DFTRACER_C_FUNCTION_END();
}

int main(void) {
  DFTRACER_C_INIT(NULL, NULL, NULL);
  fd = create("out");
  plain_region();
  dynamic_loop();
  sections();
  frequent_regions();
  DFTRACER_C_FINI();
  return 0;
}
