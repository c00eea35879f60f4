#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#ifndef DFTKIT_SET_ASIDE
#define DFTKIT_SET_ASIDE
#pragma push_macro("abs")
#undef abs
#pragma push_macro("exit")
#undef exit
#define exit dftkit_unused_exit
#endif
#include <dftracer/dftracer.h>
#ifndef DFTKIT_END_ON_RETURN
#define DFTKIT_END_ON_RETURN
/* Ends the span on every return, in macros too, as START alone does from DFTracer 2.1.0; or earlier, just once. */
#if defined(DFTRACER_DFTRACER_H) && !defined(DFTRACER_C_REGION_CLEANUP)
__attribute__((unused)) static void dftkit_end(struct DFTracerData **dftkit_span) {
  if (*dftkit_span) finalize_region(*dftkit_span);
  *dftkit_span = NULL;
}
#define DFTRACER_KIT_END_ON_RETURN() struct DFTracerData *dftkit_guard __attribute__((cleanup(dftkit_end), unused)) = data_fn
#define DFTRACER_KIT_END_NOW() dftkit_end(&dftkit_guard)
#else
#define DFTRACER_KIT_END_ON_RETURN() (void)0
#define DFTRACER_KIT_END_NOW() do { DFTRACER_C_FUNCTION_END(); } while (0)
#endif
#endif
#ifndef DFTKIT_COPY_TEXT
#define DFTKIT_COPY_TEXT
/* DFTracer keeps a tag by pointer and writes it unescaped, so tag a copy, and only of short, plain text. */
__attribute__((unused)) static int dftkit_copy_text(char *dftkit_to, const char *dftkit_from) {
  int dftkit_size = 0;
  if (!dftkit_from) return 0;
  for (; dftkit_from[dftkit_size]; ++dftkit_size) {
    const char dftkit_byte = dftkit_from[dftkit_size];
    if (dftkit_size == 255 || dftkit_byte < ' ' || dftkit_byte > '~' || dftkit_byte == '"' || dftkit_byte == '\\') return 0;
  }
  for (; dftkit_size >= 0; --dftkit_size) dftkit_to[dftkit_size] = dftkit_from[dftkit_size];
  return 1;
}
#endif
#ifndef DFTKIT_EXEC
#define DFTKIT_EXEC
/* DFTracer garbles the arguments of execl and execlp, but not those of execv and execvp. */
#ifdef DFTRACER_DFTRACER_H
#include <unistd.h>
__attribute__((unused)) static void dftkit_exec(int dftkit_searches, const char *dftkit_file, __builtin_va_list dftkit_rest) {
  char *dftkit_words[1024];
  int dftkit_count = 0;
  while (dftkit_count < 1024 && (dftkit_words[dftkit_count] = __builtin_va_arg(dftkit_rest, char *))) ++dftkit_count;
  if (dftkit_count < 1024) (dftkit_searches ? execvp : execv)(dftkit_file, dftkit_words);
}
__attribute__((unused)) static int dftkit_execl(const char *dftkit_file, ...) {
  __builtin_va_list dftkit_rest;
  __builtin_va_start(dftkit_rest, dftkit_file);
  dftkit_exec(0, dftkit_file, dftkit_rest);
  __builtin_va_end(dftkit_rest);
  return -1;
}
__attribute__((unused)) static int dftkit_execlp(const char *dftkit_file, ...) {
  __builtin_va_list dftkit_rest;
  __builtin_va_start(dftkit_rest, dftkit_file);
  dftkit_exec(1, dftkit_file, dftkit_rest);
  __builtin_va_end(dftkit_rest);
  return -1;
}
#define DFTKIT_execl dftkit_execl
#define DFTKIT_execlp dftkit_execlp
#else
#define DFTKIT_execl execl
#define DFTKIT_execlp execlp
#endif
#endif
#ifndef DFTKIT_DIRECT_CALLS
#define DFTKIT_DIRECT_CALLS
/* DFTracer drops the last argument of some calls. It does not intercept glibc's other names for them. */
#if defined(DFTRACER_DFTRACER_H) && defined(__GLIBC__) && defined(__LP64__)
extern int dftkit_open(const char *, int, ...) __asm__("__open64");
extern int dftkit_fcntl(int, int, ...) __asm__("__fcntl");
#define DFTKIT_open dftkit_open
#define DFTKIT_open64 dftkit_open
#define DFTKIT_fcntl dftkit_fcntl
#define DFTKIT_fcntl64 dftkit_fcntl
#else
#define DFTKIT_open open
#define DFTKIT_open64 open64
#define DFTKIT_fcntl fcntl
#define DFTKIT_fcntl64 fcntl64
#endif
#endif
#ifndef DFTKIT_MIXED_DECLARATIONS
#define DFTKIT_MIXED_DECLARATIONS
#ifndef __cplusplus /* DFTracer's macros put statements before a function's declarations. */
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#endif
#endif
#ifndef DFTKIT_FINI
#define DFTKIT_FINI
#include <stdlib.h>
/* Completes the trace wherever the program exits. A second FINI does nothing. */
__attribute__((unused)) static void dftkit_fini(void) { DFTRACER_C_FINI(); }
#endif
#ifndef DFTKIT_BRING_BACK
#define DFTKIT_BRING_BACK
#pragma pop_macro("abs")
#pragma pop_macro("exit")
#endif

#define abs(x) ((x) < 0 ? -(x) : (x))
#define CHECK(ok) \
  if (!(ok)) return -1

void exit(int status);

static int save(const char* path, int flags, off_t offset) {
  char dftkit_tag_path[256];
  DFTRACER_C_FUNCTION_START();
  DFTRACER_KIT_END_ON_RETURN();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");
  DFTRACER_C_FUNCTION_UPDATE_INT("flags", flags);
  if (offset == (offset & 0x7fffffff)) {
    DFTRACER_C_FUNCTION_UPDATE_INT("offset", (int)offset);
  }
  if (dftkit_copy_text(dftkit_tag_path, path)) {
    DFTRACER_C_FUNCTION_UPDATE_STR("path", dftkit_tag_path);
  }
  const int fd = open(path, O_CREAT | O_WRONLY | flags, 0600);
  struct flock lock = {.l_type = F_WRLCK};
  CHECK(DFTKIT_fcntl(fd, F_OFD_GETLK, &lock) == 0);
  CHECK(lseek(fd, offset, SEEK_SET) == abs(offset));
  if (flags != 0) {
    DFTRACER_KIT_END_NOW();
    exit(3);
  }
  return close(fd);
}

int main(void) {
  DFTRACER_C_INIT(NULL, NULL, NULL);
  atexit(dftkit_fini);
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");
  printf("%d\n", save("data", 0, (off_t)3 << 30));
  if (access("data", F_OK) != 0) {
    DFTKIT_execlp("false", "false", (char*)0);
  }
  DFTRACER_C_FUNCTION_END();
  DFTRACER_C_FINI();
  return 0;
}
