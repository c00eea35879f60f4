#include "annotate/rewrite/helpers.h"

#include <fmt/format.h>

namespace dft::annotate {

const std::array<HelperText, 9> helper_texts{{
    {helper_null, "DFTKIT_NULL", "#include <stddef.h> /* END uses NULL. */\n"},
    {helper_mixed_declarations, "DFTKIT_MIXED_DECLARATIONS",
     R"(#ifndef __cplusplus /* DFTracer's macros put statements before a function's declarations. */
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#endif
)"},
    {helper_fini_at_exit, "DFTKIT_FINI", R"(#include <stdlib.h>
/* Completes the trace wherever the program exits. A second FINI does nothing. */
__attribute__((unused)) static void dftkit_fini(void) { DFTRACER_C_FINI(); }
)"},
    {helper_record_rank, "DFTKIT_RECORD_RANK", R"(#include <stdio.h>
#include <stdlib.h>
/* Most builds of DFTracer record no MPI rank themselves. */
__attribute__((unused)) static void dftkit_record_rank(void) {
  int dftkit_number = 0, dftkit_count = 0;
  char dftkit_text[16];
#ifdef MPI_VERSION
  MPI_Initialized(&dftkit_number);
  if (!dftkit_number) return;
  MPI_Comm_rank(MPI_COMM_WORLD, &dftkit_number);
  MPI_Comm_size(MPI_COMM_WORLD, &dftkit_count);
#else /* This file does not include mpi.h, so ask the launcher. */
  const char *dftkit_own = getenv("OMPI_COMM_WORLD_RANK"), *dftkit_all = getenv("OMPI_COMM_WORLD_SIZE");
  if (!dftkit_own) dftkit_own = getenv("PMI_RANK");
  if (!dftkit_all) dftkit_all = getenv("PMI_SIZE");
  if (!dftkit_own || !dftkit_all) return;
  dftkit_number = atoi(dftkit_own);
  dftkit_count = atoi(dftkit_all);
#endif
  snprintf(dftkit_text, sizeof dftkit_text, "%d", dftkit_number);
  DFTRACER_C_METADATA(dftkit_rank, "rank", dftkit_text)
  snprintf(dftkit_text, sizeof dftkit_text, "%d", dftkit_count);
  DFTRACER_C_METADATA(dftkit_ranks, "ranks", dftkit_text)
}
)"},
    {helper_end_on_return, "DFTKIT_END_ON_RETURN",
     R"(/* Ends the span on every return, in macros too, as START alone does from DFTracer 2.1.0; or earlier, just once. */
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
)"},
    {helper_cpp_end_now, "DFTKIT_CPP_END_NOW", R"(/* DFTracer drops a span that is still open at FINI or exit(). */
#ifdef DFTRACER_DFTRACER_H
#define DFTRACER_KIT_CPP_END_NOW() profiler_dft_fn.finalize()
#else
#define DFTRACER_KIT_CPP_END_NOW() static_cast<void>(0)
#endif
)"},
    {helper_copy_text, "DFTKIT_COPY_TEXT",
     R"(/* DFTracer keeps a tag by pointer and writes it unescaped, so tag a copy, and only of short, plain text. */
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
)"},
    {helper_exec, "DFTKIT_EXEC",
     R"(/* DFTracer garbles the arguments of execl and execlp, but not those of execv and execvp. */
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
)"},
    {helper_direct_calls, "DFTKIT_DIRECT_CALLS",
     R"(/* DFTracer drops the last argument of some calls. It does not intercept glibc's other names for them. */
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
)"},
}};

std::string as_helper(std::string_view guard, std::string_view code) {
  return fmt::format("#ifndef {0}\n#define {0}\n{1}#endif\n", guard, code);
}

}  // namespace dft::annotate
