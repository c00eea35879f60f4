// Usage: late_tracer PLUGIN [SECOND_PLUGIN]
//
// A program without DFTracer, in which the first call of an annotated plug-in wakes the guard.
// Meanwhile another thread forks, or it loads a second plug-in whose constructor is annotated, and
// so holds the loader's lock. The sleeps make that overlap likely, but any order must work.
//
// -DPLUGIN builds the first plug-in, and -DPLUGIN -DCONSTRUCTOR the second.
#include "common.h"

#include <dlfcn.h>
#include <semaphore.h>

#ifdef PLUGIN

extern sem_t other_thread_is_ready;

// The kit's macros would first wait for the loader's lock themselves.
void annotated(void) { finalize_region(initialize_region("annotated", "C_APP", DF_DATA_EVENT)); }

#ifdef CONSTRUCTOR
__attribute__((constructor)) static void on_load(void) {
  sem_post(&other_thread_is_ready);
  usleep(200000);
  annotated();
}
#endif

#else

sem_t other_thread_is_ready;
static void (*annotated)(void);

static void* load(void* path) { return dlopen(path, RTLD_NOW); }

static void* fork_and_call(void* unused) {
  sem_post(&other_thread_is_ready);
  usleep(1000);
  in_child(annotated);
  return unused;
}

int main(int argc, char** argv) {
  sem_init(&other_thread_is_ready, 0, 0);
  annotated = (void (*)(void))dlsym(load(argv[1]), "annotated");
  pthread_t thread;
  pthread_create(&thread, NULL, argc > 2 ? load : fork_and_call, argv[2]);
  sem_wait(&other_thread_is_ready);
  annotated();
  pthread_join(thread, NULL);
  return 0;
}

#endif
