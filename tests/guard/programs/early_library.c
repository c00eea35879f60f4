// A library that works before the program's first constructor and after its last destructor. The
// loader starts it before a preloaded library, and ends it after.
#include <stdio.h>

static void save(const char* path) {
  FILE* file = fopen(path, "w");
  fprintf(file, "%5000s", path);
  fclose(file);
}

__attribute__((constructor)) static void first(void) { save("in_a_library_constructor"); }
__attribute__((destructor)) static void last(void) { save("in_a_library_destructor"); }
