/* The program that each adapter links, as C or C++. Run with no argument, it shows that the
 * libraries load.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT */
#include <dftracer/dftracer.h>

/* Two MPIs link without a word, and then abort the traced job. The C++ name of DFTracer's wrapper
 * for MPI_File_close holds the type of a file handle, which tells Open MPI from MPICH and those
 * that derive from it. */
#ifdef __has_include
#if __has_include(<mpi.h>)
#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <mpi.h>
#endif
#endif
#if defined(OPEN_MPI)
#define OTHER_MPI "MPICH"
#define OTHER_WRAPPER "_ZN6brahma13MPIIODFTracer14MPI_File_closeEPP11ADIOI_FileD"
#elif defined(MPICH_VERSION)
#define OTHER_MPI "OPENMPI"
#define OTHER_WRAPPER "_ZN6brahma13MPIIODFTracer14MPI_File_closeEPP11ompi_file_t"
#endif

#ifdef OTHER_MPI
#include <stdio.h>

extern void other_wrapper(void) __asm__(OTHER_WRAPPER) __attribute__((weak));

static int mixes_two_mpis(void) {
  if (!other_wrapper) return 0;
  puts("two MPI libraries: DFTracer was built with " OTHER_MPI
       ", and this build uses another; "
       "dft-probe install --cc MPICC builds one for it");
  return 1;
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
