/* One way of reaching a file. Every call returns 0, or prints the cause and returns -1. */
#ifndef BACKEND_H
#define BACKEND_H

#include <mpi.h>
#include <sys/types.h>

enum direction { WRITE, READ };

union file {
  int descriptor;
  MPI_File handle;
};

struct backend {
  /* All ranks of `sharers` open the same path together. */
  int (*open_file)(union file* file, const char* path, enum direction direction, MPI_Comm sharers);
  int (*transfer)(union file* file, enum direction direction, void* buffer, int size, off_t offset);
  int (*close_file)(union file* file);
};

extern const struct backend posix_backend;
extern const struct backend mpiio_backend;

#endif
