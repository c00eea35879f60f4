/* What the macros expand to. Under the guard each is one test and one call, and the guard does the
 * rest.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT */
#ifndef DFTRACER_KIT_SPANS_H
#define DFTRACER_KIT_SPANS_H
#pragma GCC system_header

#include "kit_unguarded.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Holds any signed or unsigned 64-bit value, so that passing one raises no warning. */
#ifdef __SIZEOF_INT128__
__extension__ typedef __int128 dftkit_number;
#else
__extension__ typedef long long dftkit_number;
#endif

/* A span is the guard's handle, or a dftkit_record, or null once it has ended. */
DFTKIT_INLINE void* dftkit_start(const char* dft_name, const char* dft_category) {
  if (DFTKIT_MODE() == dftkit_guarded || dftkit_is_guarded()) {
    return DFTKIT_CALL(initialize_region, (dft_name, dft_category, DF_DATA_EVENT));
  }
  return dftkit_start_unguarded(dft_name, dft_category);
}

DFTKIT_INLINE void dftkit_end(void** dft_span) {
  if (!*dft_span) return;
  if (DFTKIT_MODE() == dftkit_guarded) {
    DFTKIT_CALL(finalize_region, ((struct DFTracerData*)*dft_span));
  } else {
    dftkit_end_unguarded(*dft_span);
  }
  *dft_span = NULL;
}

/* The type tells DFTracer's aggregation how to treat the tag. The guard has no use for it. */
DFTKIT_INLINE void dftkit_tag_text(void* dft_span, const char* dft_key, const char* dft_text,
                                   int dft_type) {
  if (DFTKIT_MODE() == dftkit_guarded) {
    DFTKIT_CALL(update_metadata_string, ((struct DFTracerData*)dft_span, dft_key, dft_text));
  } else {
    dftkit_tag_text_unguarded(dft_span, dft_key, dft_text, dft_type);
  }
}

/* DFTracer takes only an int, so a wider number goes as decimal text under KEY64. The guard turns
 * it back. */
struct dftkit_wide_tag {
  char dft_key[dftkit_key_size];
  char dft_digits[sizeof "-18446744073709551615"];
  const char* dft_text;
};

DFTKIT_FUNCTION void dftkit_spell(struct dftkit_wide_tag* dft_tag, const char* dft_key,
                                  dftkit_number dft_value) {
  unsigned long long dft_rest = (unsigned long long)(dft_value < 0 ? -dft_value : dft_value);
  char* dft_first = dft_tag->dft_digits + sizeof dft_tag->dft_digits - 1;
  size_t dft_length = 0;
  for (; dft_key[dft_length] && dft_length + sizeof "64" < sizeof dft_tag->dft_key; ++dft_length) {
    dft_tag->dft_key[dft_length] = dft_key[dft_length];
  }
  __builtin_memcpy(dft_tag->dft_key + dft_length, "64", sizeof "64");
  *dft_first = '\0';
  for (; dft_rest != 0; dft_rest /= 10) *--dft_first = (char)('0' + dft_rest % 10);
  if (dft_value < 0) *--dft_first = '-';
  dft_tag->dft_text = dft_first;
}

DFTKIT_FUNCTION void dftkit_tag_wide(void* dft_span, const char* dft_key, dftkit_number dft_value,
                                     int dft_type) {
  struct dftkit_wide_tag dft_tag;
  if (!dft_key) return;
  dftkit_spell(&dft_tag, dft_key, dft_value);
  dftkit_tag_text(dft_span, dft_tag.dft_key, dft_tag.dft_text, dft_type);
}

DFTKIT_INLINE void dftkit_tag_number(void* dft_span, const char* dft_key, dftkit_number dft_value,
                                     int dft_type) {
  if (__builtin_expect(dft_value != (int)dft_value, 0)) {
    dftkit_tag_wide(dft_span, dft_key, dft_value, dft_type);
  } else if (DFTKIT_MODE() == dftkit_guarded) {
    DFTKIT_CALL(update_metadata_int, ((struct DFTracerData*)dft_span, dft_key, (int)dft_value));
  } else {
    dftkit_tag_int_unguarded(dft_span, dft_key, (int)dft_value, dft_type);
  }
}

/* Writes a record of its own, with a key and a value. */
DFTKIT_RARE void dftkit_write_metadata(const char* dft_key, const char* dft_text) {
  struct dftkit_copy dft_copy;
  struct DFTracerData* dft_handle;
  if (!dftkit_is_guarded()) {
    if (!dft_key || DFTKIT_MODE() == dftkit_finished) return;
    dftkit_fill_table();
    dftkit_escape(dft_copy.dft_key, sizeof dft_copy.dft_key, dft_key);
    dftkit_escape(dft_copy.dft_text, sizeof dft_copy.dft_text, dft_text ? dft_text : "(null)");
    dft_key = dft_copy.dft_key;
    dft_text = dft_copy.dft_text;
  }
  dft_handle = DFTKIT_CALL(initialize_region, (dft_key, dft_text, DF_METADATA_EVENT));
  DFTKIT_CALL(finalize_region, (dft_handle));
}

/* The next three add to the trace's closing record, in the releases that can. */
DFTKIT_RARE void dftkit_describe_with_text(const char* dft_key, const char* dft_text) {
  typedef void (*dft_Setter)(const char*, const char*);
  const dft_Setter dft_set = (dft_Setter)dftkit_library_function("set_app_metadata_string");
  if (dft_set && dft_key) dft_set(dft_key, dft_text ? dft_text : "(null)");
}

DFTKIT_RARE void dftkit_describe_with_number(const char* dft_key, dftkit_number dft_value) {
  typedef void (*dft_Setter)(const char*, int);
  const dft_Setter dft_set = (dft_Setter)dftkit_library_function("set_app_metadata_int");
  struct dftkit_wide_tag dft_tag;
  if (!dft_set || !dft_key) return;
  if (dft_value == (int)dft_value) {
    dft_set(dft_key, (int)dft_value);
  } else {
    dftkit_spell(&dft_tag, dft_key, dft_value);
    dftkit_describe_with_text(dft_tag.dft_key, dft_tag.dft_text);
  }
}

DFTKIT_RARE void dftkit_mark_used(const char* dft_name) {
  void (*dft_function)(const char*) = (void (*)(const char*))dftkit_library_function("mark_used");
  if (dft_function && dft_name) dft_function(dft_name);
}

/* This is FINI. A second one does nothing. */
DFTKIT_RARE void dftkit_finish(void) {
  void (*dft_function)(void) = (void (*)(void))dftkit_library_function("finalize");
  if (!dftkit_is_guarded()) {
    if (DFTKIT_MODE() == dftkit_finished) return;
    dftkit_close_open_spans();
    DFTKIT_SET_MODE(dftkit_finished);
  }
  if (dft_function) {
    dft_function();
  } else {
    dftkit_linked_finalize();
  }
}

/* This follows DFTracer's own INIT. Without the guard, only FINI completes the trace, so it has to
 * run wherever the program exits. */
DFTKIT_RARE void dftkit_after_init(const char* dft_category) {
  dftkit_mark_used(dft_category);
  if (dftkit_is_guarded()) return;
  DFTKIT_SET_MODE(dftkit_unguarded);
  dftkit_atexit(dftkit_finish);
}

DFTKIT_INLINE void dftkit_init(const char* dft_log_file, const char* dft_data_dirs,
                               int* dft_process_id, const char* dft_category) {
  dftkit_fill_table();
  DFTKIT_CALL(initialize_main, (dft_log_file, dft_data_dirs, dft_process_id));
  dftkit_after_init(dft_category);
}

DFTKIT_INLINE void dftkit_init_no_bind(const char* dft_log_file, const char* dft_data_dirs,
                                       int* dft_process_id, const char* dft_category) {
  dftkit_fill_table();
  DFTKIT_CALL(initialize_no_bind, (dft_log_file, dft_data_dirs, dft_process_id));
  dftkit_after_init(dft_category);
}

#ifdef __cplusplus
}
#endif

#endif
