/* The program that each adapter links, as C or C++. Run with no argument, it shows that the libraries load.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT */
#include <dftracer/dftracer.h>

/* Two MPIs link without a word, and then abort the traced job. */
#ifdef __has_include
#if __has_include(<dftracer/core/dftracer_config.hpp>) && __has_include(<mpi.h>)
#include <dftracer/core/dftracer_config.hpp>
#endif
#endif
#if defined(DFTRACER_MPI_ENABLE) && defined(DFTRACER_MPI_IMPL_NAME)
#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static int mixes_two_mpis(void) {
  const char* theirs = DFTRACER_MPI_IMPL_NAME;
  int mixed = 0;
#if defined(OPEN_MPI)
  mixed = strcmp(theirs, "OPENMPI") != 0 && strcmp(theirs, "UNKNOWN") != 0;
#elif defined(MPICH_VERSION)
  mixed = strcmp(theirs, "OPENMPI") == 0;
#endif
  if (mixed) printf("two MPI libraries: DFTracer was built with %s, and this build uses another\n", theirs);
  return mixed;
}
#else
static int mixes_two_mpis(void) { return 0; }
#endif

int main(int argc, char** argv) {
  if (argc > 1) {
#ifdef __cplusplus
    DFTRACER_CPP_FUNCTION();
    DFTRACER_CPP_FUNCTION_UPDATE("name", argv[1]);
#else
    DFTRACER_C_FUNCTION_START();
    DFTRACER_C_FUNCTION_UPDATE_STR("name", argv[1]);
    DFTRACER_C_FUNCTION_END();
#endif
  }
  return mixes_two_mpis();
}
