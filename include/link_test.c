/* The program that each adapter links, as C or C++. Run with no argument, it only shows that the libraries load.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT */
#include <dftracer/dftracer.h>

int main(int argc, char **argv) {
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
  return 0;
}
