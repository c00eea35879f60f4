// A program without DFTracer. With -DLIBRARY, its library, which shares names with DFTracer and has
// state of its own.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

double initialize_region(int a, int b, int c, int d, int e, int f, long on_the_stack, double scale);

#ifdef LIBRARY

double initialize_region(int a, int b, int c, int d, int e, int f, long on_the_stack,
                         double scale) {
  return scale * (double)(a + b + c + d + e + f + on_the_stack);
}

#ifdef PLUGIN
int count_regions(void) {
  static int count;
#pragma omp parallel num_threads(2)
#pragma omp single
  count++;
  return count;
}
#else
static void save(int status, void* unused) {
  FILE* file = fopen("at-exit", "a");
  fprintf(file, "%d %p\n", status, unused);
  fclose(file);
}

__attribute__((constructor)) static void start(void) { on_exit(save, NULL); }
#endif

#else

int main(int argc, char** argv) {
  printf("%g\n", initialize_region(1, 2, 3, 4, 5, 6, 7, 0.5));
  dlopen("libgomp.so.1",
         RTLD_NOW);  // Its threads would not survive being unloaded with the plug-in.
  for (int round = 0; round < 2 && argc > 1; round++) {
    void* plugin = dlopen(argv[1], RTLD_NOW);
    printf("%d\n", ((int (*)(void))dlsym(plugin, "count_regions"))());
    dlclose(plugin);
  }
  return 0;
}

#endif
