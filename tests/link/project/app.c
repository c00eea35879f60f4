/* Built as C and, through app_cxx.cpp, as C++. Prints which zlib, zstd and libuv it was compiled
 * with and runs with. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include <uv.h>
#include <zlib.h>
#include <zstd.h>

#include <dftracer/dftracer.h>

static int save(void) {
#ifdef __cplusplus
  DFTRACER_CPP_FUNCTION();
  DFTRACER_CPP_FUNCTION_UPDATE("comp", "io");
#else
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");
#endif
  const int file = open("data", O_WRONLY | O_CREAT, 0600);
  const int saved = write(file, "data", 4) == 4 && close(file) == 0;
#ifndef __cplusplus
  DFTRACER_C_FUNCTION_END();
#endif
  return saved;
}

int main(void) {
  DFTRACER_C_INIT(NULL, NULL, NULL);
  const int saved = save();
  DFTRACER_C_FINI();
  printf("zlib %s %s, zstd %s %s, libuv %x %x\n", ZLIB_VERSION, zlibVersion(), ZSTD_VERSION_STRING,
         ZSTD_versionString(), (unsigned)UV_VERSION_HEX, uv_version());
  return saved ? 0 : 1;
}
