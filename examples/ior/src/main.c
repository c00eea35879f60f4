/* A small I/O benchmark in the manner of IOR. */
#include "config.h"

#include <mpi.h>
#include <stdio.h>

#include "benchmark.h"

#include <dftracer/dftracer.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  DFTRACER_C_INIT(NULL, NULL, NULL);
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  /* A DFTracer built without MPI knows neither, and dft-report needs both to see that a rank's
   * trace is missing. */
  char number[16];
  snprintf(number, sizeof number, "%d", rank);
  DFTRACER_C_METADATA(rank, "rank", number);
  snprintf(number, sizeof number, "%d", ranks);
  DFTRACER_C_METADATA(ranks, "ranks", number);

  struct options options;
  const char* complaint = parse_options(argc, argv, &options);
  if (complaint != NULL && rank == 0) fprintf(stderr, "%s\n", complaint);
  const int status = complaint != NULL ? 2 : run_benchmark(&options, rank, ranks) != 0;

  DFTRACER_C_FUNCTION_END();
  DFTRACER_C_FINI();
  MPI_Finalize();
  return status;
}
