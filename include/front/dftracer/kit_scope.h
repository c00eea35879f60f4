/* A C++ span, which ends with its scope. It needs no more than C++98, and may be included within
 * extern "C".
 * Part of dftracer-kit. SPDX-License-Identifier: MIT */
#if defined(__cplusplus) && !defined(DFTRACER_KIT_SCOPE_H)
#define DFTRACER_KIT_SCOPE_H
#pragma GCC system_header

#include "kit_spans.h"

extern "C++" {

DFTKIT_INLINE void dftkit_tag(void* dft_span, const char* dft_key, const char* dft_text,
                              int dft_type) {
  dftkit_tag_text(dft_span, dft_key, dft_text, dft_type);
}

/* Overloads, where a template would not take a class that converts to a number. */
#define DFTKIT_NUMBER_TAG(Number)                                                          \
  DFTKIT_INLINE void dftkit_tag(void* dft_span, const char* dft_key, Number dft_value,     \
                                int dft_type) {                                            \
    dftkit_tag_number(dft_span, dft_key, static_cast<dftkit_number>(dft_value), dft_type); \
  }
DFTKIT_NUMBER_TAG(int)
DFTKIT_NUMBER_TAG(unsigned)
DFTKIT_NUMBER_TAG(long)
DFTKIT_NUMBER_TAG(unsigned long)
DFTKIT_NUMBER_TAG(long long)
DFTKIT_NUMBER_TAG(unsigned long long)
DFTKIT_NUMBER_TAG(double)
DFTKIT_NUMBER_TAG(long double)

/* The two methods have the names of those of DFTracer's class, which the program may use for
 * macros. */
#pragma push_macro("update")
#pragma push_macro("finalize")
#undef update
#undef finalize

struct dftkit_scope {
  void* dft_span;

  DFTKIT_INLINE dftkit_scope(const char* dft_name, const char* dft_category)
      : dft_span(dftkit_start(dft_name, dft_category)) {}
  DFTKIT_INLINE ~dftkit_scope() { dftkit_end(&dft_span); }

  template <typename dft_Value>
  DFTKIT_INLINE void update(const char* dft_key, const dft_Value& dft_value) {
    dftkit_tag(dft_span, dft_key, dft_value, 0);
  }
  DFTKIT_INLINE void finalize() { dftkit_end(&dft_span); }

 private:
  dftkit_scope(const dftkit_scope&);
  void operator=(const dftkit_scope&);
};

#pragma pop_macro("finalize")
#pragma pop_macro("update")

#ifdef DFTRACER_KIT_FULL_API
#define DFTKIT_TYPED_TAG(scope, key, value, type) dftkit_tag(scope.dft_span, key, value, type)
#else
typedef dftkit_scope DFTracer;

/* DFTracer's MetadataType is declared only for the argument that names it. */
#define DFTKIT_TYPED_TAG(scope, key, value, type)                 \
  dftkit_tag(scope.dft_span, key, value, __extension__({          \
               enum MetadataType { MT_KEY, MT_VALUE, MT_IGNORE }; \
               static_cast<int>(type);                            \
             }))
#endif
}

#endif
