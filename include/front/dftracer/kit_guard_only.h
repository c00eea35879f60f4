/* The spans that dft-cc --annotate gives to functions that longjmp can leave, or that may run in a
 * signal handler, in a detached thread or in the program's own malloc.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT
 *
 * DFTracer allocates and takes locks, so in a run without the guard such a span does nothing. */
#ifndef DFTRACER_KIT_GUARD_ONLY_H
#define DFTRACER_KIT_GUARD_ONLY_H
#pragma GCC system_header

#include "kit_spans.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A thread's open spans of this kind, outermost first. Deeper ones are only counted, and end with
 * their callers. */
enum { dftkit_most_listed = 64 };
struct dftkit_open_spans {
  unsigned dft_count;
  void* dft_spans[dftkit_most_listed];
  char* dft_frames[dftkit_most_listed];
  const char* dft_names[dftkit_most_listed];
};
__attribute__((__weak__)) __thread volatile struct dftkit_open_spans dftkit_open_v1;

/* Returns how many were open before. The count rises first, so that a signal handler takes the next
 * place. */
DFTKIT_INLINE unsigned dftkit_list_span(void* dft_span, const char* dft_name) {
  volatile unsigned dft_place; /* Or -Wclobbered warns in a function with setjmp. */
  if (!dft_span) return ~0U;
  dft_place = dftkit_open_v1.dft_count;
  dftkit_open_v1.dft_count = dft_place + 1;
  if (dft_place < dftkit_most_listed) {
    dftkit_open_v1.dft_spans[dft_place] = dft_span;
    dftkit_open_v1.dft_names[dft_place] = dft_name;
    dftkit_open_v1.dft_frames[dft_place] = (char*)__builtin_frame_address(0);
  }
  return dft_place;
}

DFTKIT_INLINE void dftkit_unlist_from(const volatile unsigned* dft_place) {
  if (*dft_place != ~0U && *dft_place < dftkit_open_v1.dft_count)
    dftkit_open_v1.dft_count = *dft_place;
}

/* Deciding calls the C library, which the program's own malloc or getenv may lead back here. */
DFTKIT_RARE void dftkit_decide_mode(void) {
  static __thread volatile int dft_is_deciding;
  if (dft_is_deciding) return;
  dft_is_deciding = 1;
  dftkit_is_guarded();
  dft_is_deciding = 0;
}

DFTKIT_INLINE void* dftkit_start_if_guarded(const char* dft_name, const char* dft_category) {
  if (DFTKIT_MODE() == dftkit_undecided) dftkit_decide_mode();
  if (DFTKIT_MODE() != dftkit_guarded) return NULL;
  return DFTKIT_CALL(initialize_region, (dft_name, dft_category, DF_DATA_EVENT));
}

/* Ends the spans that began deeper in the stack. Those of inlined callees have the same frame, but
 * another name. */
DFTKIT_RARE void dftkit_end_spans_below(const char* dft_frame, const char* dft_name) {
  const unsigned dft_count = dftkit_open_v1.dft_count;
  unsigned dft_listed = dft_count < dftkit_most_listed ? dft_count : (unsigned)dftkit_most_listed;
  unsigned dft_kept = 0;
  while (dft_kept < dft_listed && dftkit_open_v1.dft_frames[dft_kept] > dft_frame) ++dft_kept;
  if (dft_kept < dft_listed && dftkit_open_v1.dft_frames[dft_kept] == dft_frame &&
      dftkit_open_v1.dft_names[dft_kept] == dft_name)
    ++dft_kept;
  if (dft_kept == dft_listed) return;
  while (dft_listed > dft_kept) {
    --dft_listed;
    DFTKIT_CALL(finalize_region, ((struct DFTracerData*)dftkit_open_v1.dft_spans[dft_listed]));
  }
  dftkit_open_v1.dft_count = dft_kept;
}

/* Takes the result of setjmp, and passes it on. */
DFTKIT_INLINE int dftkit_land(int dft_result, const char* dft_name) {
  if (dft_result != 0 && DFTKIT_MODE() == dftkit_guarded)
    dftkit_end_spans_below((char*)__builtin_frame_address(0), dft_name);
  return dft_result;
}

#ifdef __cplusplus
}
#endif

/* In place of DFTRACER_C_FUNCTION_START, in C++ too. */
#define DFTKIT_GUARD_ONLY_START(category)                                                       \
  void* dftkit_span_fn DFTRACER_C_REGION_CLEANUP =                                              \
      dftkit_start_if_guarded(__extension__ __func__, category);                                \
  volatile unsigned dftkit_place __attribute__((__cleanup__(dftkit_unlist_from), __unused__)) = \
      dftkit_list_span(dftkit_span_fn, __extension__ __func__)

#endif
