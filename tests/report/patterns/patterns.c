/* One I/O pattern at a time, to be built with `dft-cc --annotate`. Usage: patterns SCENE */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char block[1 << 20];

static void write_large(const char* path, int blocks) {
  const int file = open(path, O_WRONLY | O_CREAT, 0600);
  for (int count = 0; count < blocks; ++count) {
    if (pwrite(file, block, sizeof block, (off_t)(count % 16) << 20) < 0) abort();
  }
  close(file);
}

static void write_small(const char* path) {
  const int file = open(path, O_WRONLY | O_CREAT, 0600);
  for (int count = 0; count < 100000; ++count) {
    if (write(file, block, 64) < 0) abort();
  }
  close(file);
}

static void read_backwards(const char* path) {
  const int file = open(path, O_RDONLY);
  for (int count = 100000; count > 0; --count) {
    if (pread(file, block, 200, count) < 0) abort();
  }
  close(file);
}

static void write_and_sync(const char* path) {
  const int file = open(path, O_WRONLY | O_CREAT, 0600);
  for (int count = 0; count < 1200; ++count) {
    if (write(file, block, 64) < 0 || fdatasync(file) != 0) abort();
  }
  close(file);
}

static void reopen(const char* path) {
  for (int count = 0; count < 20000; ++count) {
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (write(file, block, 64) < 0) abort();
    close(file);
  }
}

static void poll_size(const char* path) {
  struct stat status;
  for (int count = 0; count < 50000; ++count) {
    if (stat(path, &status) != 0) abort();
  }
}

static void prepare(int milliseconds) {
  for (int count = 0; count < 10; ++count) {
    usleep(100 * milliseconds);
  }
}

static void wait_for_all(void) { MPI_Barrier(MPI_COMM_WORLD); }

int main(int argc, char** argv) {
  const char* scene = argv[1];
  const int parallel = getenv("OMPI_COMM_WORLD_SIZE") != NULL;
  int rank = 0;
  if (parallel) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  }
  char path[32];
  snprintf(path, sizeof path, "part.%d", rank);

  if (strcmp(scene, "straggler") == 0) prepare(rank == 2 ? 1500 : 0);
  if (strcmp(scene, "one-rank") != 0) write_large(path, 2);
  if (strcmp(scene, "one-rank") == 0 && rank == 0) write_large(path, 3000);
  if (strcmp(scene, "small-writes") == 0) write_small(path);
  if (strcmp(scene, "small-reads") == 0) read_backwards(path);
  if (strcmp(scene, "sync") == 0) write_and_sync(path);
  if (strcmp(scene, "opens") == 0) reopen(path);
  if (strcmp(scene, "stats") == 0) poll_size(path);

  if (parallel) {
    wait_for_all();
    MPI_Finalize();
  }
  return 0;
}
