#include "config.h"

#include <stdio.h>

#include "backend.h"

#include <dftracer/dftracer.h>

static int outcome(const char* call, int code) {
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  if (code == MPI_SUCCESS) return 0;
  MPI_Error_string(code, text, &length);
  fprintf(stderr, "%s: %s\n", call, text);
  return -1;
}

static int mpiio_open(union file* file, const char* path, enum direction direction,
                      MPI_Comm sharers) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "comm");
  DFTRACER_C_FUNCTION_UPDATE_INT("direction", direction);
  const int mode = direction == WRITE ? MPI_MODE_WRONLY | MPI_MODE_CREATE : MPI_MODE_RDONLY;
  const int result =
      outcome(path, MPI_File_open(sharers, path, mode, MPI_INFO_NULL, &file->handle));
  DFTRACER_C_FUNCTION_END();
  return result;
}

static int mpiio_transfer(union file* file, enum direction direction, void* buffer, int size,
                          off_t offset) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "comm");
  DFTRACER_C_FUNCTION_UPDATE_INT("size", size);
  DFTRACER_C_FUNCTION_UPDATE_INT("offset", offset);
  MPI_Status status;
  int moved = 0;
  int code = direction == WRITE
                 ? MPI_File_write_at(file->handle, offset, buffer, size, MPI_BYTE, &status)
                 : MPI_File_read_at(file->handle, offset, buffer, size, MPI_BYTE, &status);
  if (code == MPI_SUCCESS &&
      (MPI_Get_count(&status, MPI_BYTE, &moved) != MPI_SUCCESS || moved != size)) {
    code = MPI_ERR_IO;
  }
  const int result = outcome("MPI-IO transfer", code);
  DFTRACER_C_FUNCTION_END();
  return result;
}

static int mpiio_close(union file* file) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "comm");
  const int result = outcome("MPI_File_close", MPI_File_close(&file->handle));
  DFTRACER_C_FUNCTION_END();
  return result;
}

const struct backend mpiio_backend = {mpiio_open, mpiio_transfer, mpiio_close};
