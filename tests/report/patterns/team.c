/* An OpenMP region in which thread 2 of 3 has all the work, which ends in a write. */
#include <fcntl.h>
#include <omp.h>
#include <unistd.h>

static void solve(int file) {
#pragma omp parallel num_threads(3)
  {
    if (omp_get_thread_num() == 2) {
      usleep(300000);
      if (write(file, "done", 4) < 0) _exit(1);
    }
#pragma omp barrier
  }
  fsync(file);
}

int main(void) {
  const int file = open("result", O_WRONLY | O_CREAT, 0600);
  solve(file);
  return close(file);
}
