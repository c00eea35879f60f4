#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "backend.h"

#include <dftracer/dftracer.h>

static int posix_open(union file* file, const char* path, enum direction direction,
                      MPI_Comm sharers) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");
  DFTRACER_C_FUNCTION_UPDATE_INT("direction", direction);
  (void)sharers;
  file->descriptor = open(path, direction == WRITE ? O_WRONLY | O_CREAT : O_RDONLY, 0644);
  if (file->descriptor < 0) perror(path);
  DFTRACER_C_FUNCTION_END();
  return file->descriptor < 0 ? -1 : 0;
}

static int posix_transfer(union file* file, enum direction direction, void* buffer, int size,
                          off_t offset) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");
  DFTRACER_C_FUNCTION_UPDATE_INT("size", size);
  DFTRACER_C_FUNCTION_UPDATE_INT("offset", offset);
  for (int done = 0; done < size;) {
    char* rest = (char*)buffer + done;
    const size_t left = (size_t)(size - done);
    const ssize_t moved = direction == WRITE ? pwrite(file->descriptor, rest, left, offset + done)
                                             : pread(file->descriptor, rest, left, offset + done);
    if (moved <= 0) {
      if (moved == 0) errno = ENODATA;
      perror(direction == WRITE ? "pwrite" : "pread");
      DFTRACER_C_FUNCTION_END();
      return -1;
    }
    done += (int)moved;
  }
  DFTRACER_C_FUNCTION_END();
  return 0;
}

static int posix_close(union file* file) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");
  const int result = close(file->descriptor);
  if (result != 0) perror("close");
  DFTRACER_C_FUNCTION_END();
  return result;
}

const struct backend posix_backend = {posix_open, posix_transfer, posix_close};
