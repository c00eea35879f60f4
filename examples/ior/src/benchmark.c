#include "config.h"

#include "benchmark.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <dftracer/dftracer.h>

/* What one rank works on. */
struct share {
  char path[PATH_MAX];
  off_t start;
  int rank;
  uint64_t* buffer;
};

/* Unique to the rank and the place, so that misplaced data cannot pass. */
static uint64_t pattern(int rank, off_t offset) {
  return ((uint64_t)(rank + 1) << 48) ^ (uint64_t)offset;
}

static void fill_buffer(const struct share* share, int size, off_t offset) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "mem");
  for (int at = 0; at < size; at += 8) share->buffer[at / 8] = pattern(share->rank, offset + at);
  DFTRACER_C_FUNCTION_END();
}

static int verify_buffer(const struct share* share, int size, off_t offset) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "cpu");
  for (int at = 0; at < size; at += 8) {
    if (share->buffer[at / 8] != pattern(share->rank, offset + at)) {
      fprintf(stderr, "%s: wrong data at offset %lld\n", share->path, (long long)offset + at);
      DFTRACER_C_FUNCTION_END();
      return -1;
    }
  }
  DFTRACER_C_FUNCTION_END();
  return 0;
}

/* The worst of all ranks' results. Also a barrier. */
static int agree(int result) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "comm");
  MPI_Allreduce(MPI_IN_PLACE, &result, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  DFTRACER_C_FUNCTION_END();
  return result;
}

static int move_block(const struct options* options, const struct share* share,
                      enum direction direction) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");
  DFTRACER_C_FUNCTION_UPDATE_INT("direction", direction);
  const struct backend* backend = options->backend;
  const int size = options->transfer_size;
  union file file;
  int result = backend->open_file(&file, share->path, direction,
                                  options->file_per_process ? MPI_COMM_SELF : MPI_COMM_WORLD);
  if (result != 0) goto done;
  for (off_t offset = share->start; result == 0 && offset < share->start + options->block_size;
       offset += size) {
    if (direction == WRITE) fill_buffer(share, size, offset);
    result = backend->transfer(&file, direction, share->buffer, size, offset);
    if (direction == READ && result == 0) result = verify_buffer(share, size, offset);
  }
  if (backend->close_file(&file) != 0) result = -1;
done:
  DFTRACER_C_FUNCTION_END();
  return result;
}

int run_benchmark(const struct options* options, int rank, int ranks) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");
  const double mebibytes = (double)options->block_size * ranks / (1 << 20);
  struct share share = {.rank = rank, .buffer = malloc((size_t)options->transfer_size)};
  if (options->file_per_process) {
    snprintf(share.path, sizeof share.path, "%s.%08d", options->path, rank);
  } else {
    snprintf(share.path, sizeof share.path, "%s", options->path);
    share.start = options->block_size * rank;
  }
  if (share.buffer == NULL) perror("malloc");
  int result = agree(share.buffer ? 0 : -1);
  for (enum direction direction = WRITE; result == 0 && direction <= READ; ++direction) {
    const double began = MPI_Wtime();
    result = agree(move_block(options, &share, direction));
    if (result == 0 && rank == 0) {
      printf("%-5s %8.1f MiB %10.1f MiB/s%s\n", direction == WRITE ? "write" : "read", mebibytes,
             mebibytes / (MPI_Wtime() - began), direction == READ ? "  verified" : "");
    }
  }
  if (result == 0 && !options->keep_file && (options->file_per_process || rank == 0))
    unlink(share.path);
  free(share.buffer);
  DFTRACER_C_FUNCTION_END();
  return result;
}
