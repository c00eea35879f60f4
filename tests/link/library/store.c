#include "store.h"

#include <dftracer/dftracer.h>
#include <fcntl.h>
#include <unistd.h>

void store_open(void) { DFTRACER_C_INIT(NULL, NULL, NULL); }

int store_save(void) {
  DFTRACER_C_FUNCTION_START();
  const int file = open("data", O_WRONLY | O_CREAT, 0600);
  const int saved = write(file, "data", 4) == 4 && close(file) == 0;
  DFTRACER_C_FUNCTION_END();
  return saved;
}

void store_close(void) { DFTRACER_C_FINI(); }
