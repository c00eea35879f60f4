// Another tool in the same process, as a library. It starts before the guard's constructor, and its
// first call starts the guard.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern void* __libc_malloc(size_t size);
extern char _IO_file_jumps[];

static volatile int is_starting;
static volatile int allocations_while_starting;

void* malloc(size_t size) {
  if (is_starting) allocations_while_starting++;
  return __libc_malloc(size);
}

static char* page_of(char* address) { return address - (size_t)address % getpagesize(); }

__attribute__((constructor)) static void start(void) {
  // GOTCHA makes the C library's relocated data writable once, and writes to it later.
  mprotect(page_of(_IO_file_jumps), getpagesize(), PROT_READ | PROT_WRITE);
  // An allocator such as jemalloc reads a file as it starts, and cannot allocate until it is done.
  is_starting = 1;
  close(open("/proc/sys/vm/overcommit_memory", O_RDONLY));
  is_starting = 0;
}

int main(void) {
  printf("allocations while starting: %d\n", allocations_while_starting);

  volatile char* relocated = _IO_file_jumps;
  *relocated = *relocated;

  // UCX overwrites the code that it finds here.
  Dl_info found;
  dladdr(dlsym(dlopen("libc.so.6", RTLD_NOW), "mmap"), &found);
  printf("mmap is in %s\n", basename(found.dli_fname));
  return 0;
}
