#ifndef BENCHMARK_H
#define BENCHMARK_H

#include "options.h"

/* Writes a block for each rank, reads it back and verifies it. Returns 0 on every rank, or -1 on
 * every rank. */
int run_benchmark(const struct options* options, int rank, int ranks);

#endif
