#include "journal.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include <dftracer/dftracer.h>

int journal_append(const char* path, const char* text) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");
  const size_t size = strlen(text);
  const int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0644);
  if (file < 0) {
    DFTRACER_C_FUNCTION_END();
    return -1;
  }
  const int written = write(file, text, size) == (ssize_t)size;
  const int closed = close(file) == 0;
  DFTRACER_C_FUNCTION_END();
  return written && closed ? 0 : -1;
}
