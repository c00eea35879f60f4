/* Writes a file. -DPLAIN leaves DFTracer out; NO_INIT, NO_FINI and WITH_MPI do as they say. With an
 * argument, it runs that as a shell command first, and skips FINI if the command fails. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif
#ifdef PLAIN
#define NO_INIT
#define NO_FINI
#define DFTRACER_C_FUNCTION_START()
#define DFTRACER_C_FUNCTION_END()
#else
#include <dftracer/dftracer.h>
#endif

static int save(void) {
  DFTRACER_C_FUNCTION_START();
  int file = open("data", O_WRONLY | O_CREAT, 0600);
  int saved = write(file, "a", 1) + write(file, "b", 1) == 2 && close(file) == 0;
  DFTRACER_C_FUNCTION_END();
  return saved;
}

int main(int argc, char** argv) {
#ifdef WITH_MPI
  MPI_Init(&argc, &argv);
#endif
#ifndef NO_INIT
  DFTRACER_C_INIT(NULL, NULL, NULL);
#endif
  if (!save()) return 1;
  if (argc > 1 && system(argv[1]) != 0)
    syscall(SYS_exit_group, 0); /* DFTracer would notice _exit. */
#ifndef NO_FINI
  DFTRACER_C_FINI();
#endif
#ifdef WITH_MPI
  MPI_Finalize();
#endif
  return 0;
}
