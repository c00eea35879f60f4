// One thread makes tasks, and the whole team runs them at the barrier that ends the region.
#include "common.h"

static void task(void) {
  DFTRACER_C_FUNCTION_START();
  usleep(2000);
  DFTRACER_C_FUNCTION_END();
}

int main(void) {
  DFTRACER_C_FUNCTION_START();
#pragma omp parallel num_threads(3)
#pragma omp single nowait
  for (int i = 0; i < 30; i++) {
#pragma omp task
    task();
  }
#pragma omp parallel num_threads(3)
  {
#pragma omp single
    for (int i = 0; i < 30; i++) {
#pragma omp task
      task();
    }
    usleep(1);
  }
  DFTRACER_C_FUNCTION_END();
  return 0;
}
