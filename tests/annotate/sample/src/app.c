#include "app.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

static int is_configured(void) { return access("app.conf", R_OK) == 0; }

int app_main(int argc, char** argv) {
  int fd = is_configured();
#ifdef WITH_MPI
  MPI_Init(&argc, &argv);
#endif
  printf("%d %d\n", fd, store_open(NULL));
  printf("%d\n", store_open("no/such \"folder\"/file"));
  fd = store_open("data");
  printf("%d %d %d\n", store_write(fd, 8), store_write(fd, (off_t)3 << 30), store_write(-1, 0));
  store_remove(strdup("scratch"));
  if (argc > 1 && strcmp(argv[1], "fail") == 0) store_fail();
  printf("%s\n", header_name());
#ifdef WITH_MPI
  MPI_Finalize();
#endif
  return 0;
}
