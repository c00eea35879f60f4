/* Spans in a run without the guard.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT
 *
 * DFTracer reads a tagged string only when its span ends, writes it without escaping, and can drop
 * a span that is open at FINI. So each span here owns escaped copies of its strings, and each
 * thread lists its open spans. Both are on the heap, so that the list survives a longjmp. */
#ifndef DFTRACER_KIT_UNGUARDED_H
#define DFTRACER_KIT_UNGUARDED_H
#pragma GCC system_header

#include "kit_tracer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Longer text is cut, since it could overrun DFTracer's buffer for one line. */
enum { dftkit_key_size = 128, dftkit_text_size = 2048 };

struct dftkit_copy {
  struct dftkit_copy* dft_next;
  char dft_key[dftkit_key_size];
  char dft_text[dftkit_text_size];
};

struct dftkit_record {
  struct DFTracerData* dft_handle; /* Null once the span has ended. */
  struct dftkit_copy* dft_copies;
  struct dftkit_record* dft_outer;
};

__attribute__((__weak__)) __thread struct dftkit_record* dftkit_innermost_v1;

/* The length of the valid UTF-8 character at this place, or 0. */
DFTKIT_FUNCTION size_t dftkit_character_length(const unsigned char* dft_bytes) {
  const unsigned dft_lead = dft_bytes[0];
  const size_t dft_length = dft_lead < 0xe0 ? 2 : dft_lead < 0xf0 ? 3 : 4;
  /* These bounds on the second byte rule out overlong forms, surrogates and what lies beyond
   * Unicode. */
  const unsigned dft_least = dft_lead == 0xe0 ? 0xa0 : dft_lead == 0xf0 ? 0x90 : 0x80;
  const unsigned dft_most = dft_lead == 0xed ? 0x9f : dft_lead == 0xf4 ? 0x8f : 0xbf;
  size_t dft_index;
  if (dft_lead < 0x80) return 1;
  if (dft_lead < 0xc2 || dft_lead > 0xf4 || dft_bytes[1] < dft_least || dft_bytes[1] > dft_most)
    return 0;
  for (dft_index = 2; dft_index < dft_length; ++dft_index) {
    if ((dft_bytes[dft_index] & 0xc0) != 0x80) return 0;
  }
  return dft_length;
}

/* Copies text as the inside of a JSON string. A byte that is not UTF-8 is taken for Latin-1. */
DFTKIT_FUNCTION void dftkit_escape(char* dft_to, size_t dft_size, const char* dft_text) {
  const size_t dft_longest_escape = 6;
  const unsigned char* dft_from = (const unsigned char*)dft_text;
  size_t dft_used = 0;
  while (*dft_from && dft_used + dft_longest_escape < dft_size) {
    size_t dft_length = dftkit_character_length(dft_from);
    if (dft_length == 0 || *dft_from < ' ' || *dft_from == '"' || *dft_from == '\\') {
      __builtin_memcpy(dft_to + dft_used, "\\u00", 4);
      dft_to[dft_used + 4] = "0123456789abcdef"[*dft_from / 16];
      dft_to[dft_used + 5] = "0123456789abcdef"[*dft_from % 16];
      dft_used += dft_longest_escape;
      ++dft_from;
    } else {
      for (; dft_length > 0; --dft_length) dft_to[dft_used++] = (char)*dft_from++;
    }
  }
  dft_to[dft_used] = '\0';
}

/* Returns null if the span is not recorded. */
DFTKIT_RARE void* dftkit_start_unguarded(const char* dft_name, const char* dft_category) {
  struct dftkit_record* dft_record;
  if (DFTKIT_MODE() == dftkit_finished) return NULL;
  dft_record = (struct dftkit_record*)__builtin_malloc(sizeof *dft_record);
  if (!dft_record) return NULL;
  dftkit_fill_table();
  dft_record->dft_handle = DFTKIT_CALL(initialize_region, (dft_name, dft_category, DF_DATA_EVENT));
  dft_record->dft_copies = NULL;
  dft_record->dft_outer = dftkit_innermost_v1;
  dftkit_innermost_v1 = dft_record;
  return dft_record;
}

/* DFTracer's handle for a span, or null if it may no longer be used. */
DFTKIT_FUNCTION struct DFTracerData* dftkit_handle_of(void* dft_span) {
  return dft_span && DFTKIT_MODE() == dftkit_unguarded
             ? ((struct dftkit_record*)dft_span)->dft_handle
             : NULL;
}

DFTKIT_FUNCTION void dftkit_close(struct dftkit_record* dft_record) {
  if (dftkit_handle_of(dft_record)) DFTKIT_CALL(finalize_region, (dft_record->dft_handle));
  dft_record->dft_handle = NULL;
}

DFTKIT_RARE void dftkit_end_unguarded(void* dft_span) {
  struct dftkit_record* dft_record = (struct dftkit_record*)dft_span;
  struct dftkit_record** dft_link = &dftkit_innermost_v1;
  dftkit_close(dft_record);
  while (dft_record->dft_copies) {
    struct dftkit_copy* dft_copy = dft_record->dft_copies;
    dft_record->dft_copies = dft_copy->dft_next;
    __builtin_free(dft_copy);
  }
  while (*dft_link && *dft_link != dft_record) dft_link = &(*dft_link)->dft_outer;
  /* A coroutine can end a span that another thread began. That thread's list keeps the record. */
  if (!*dft_link) return;
  *dft_link = dft_record->dft_outer;
  __builtin_free(dft_record);
}

DFTKIT_RARE void dftkit_close_open_spans(void) {
  struct dftkit_record* dft_record = dftkit_innermost_v1;
  for (; dft_record; dft_record = dft_record->dft_outer) dftkit_close(dft_record);
}

/* The span's copy for an escaped key. A tag that is set again uses the same one. Null if memory has
 * run out. */
DFTKIT_FUNCTION struct dftkit_copy* dftkit_copy_for(struct dftkit_record* dft_record,
                                                    const char* dft_key) {
  struct dftkit_copy* dft_copy = dft_record->dft_copies;
  while (dft_copy && __builtin_strcmp(dft_copy->dft_key, dft_key) != 0)
    dft_copy = dft_copy->dft_next;
  if (dft_copy) return dft_copy;
  dft_copy = (struct dftkit_copy*)__builtin_malloc(sizeof *dft_copy);
  if (!dft_copy) return NULL;
  __builtin_strcpy(dft_copy->dft_key, dft_key);
  dft_copy->dft_next = dft_record->dft_copies;
  dft_record->dft_copies = dft_copy;
  return dft_copy;
}

/* If DFTracer aggregates events, it reads their strings long after the spans have ended. Its YAML
 * file may say so. */
DFTKIT_FUNCTION int dftkit_may_aggregate(void) {
  const char* dft_setting = dftkit_getenv("DFTRACER_ENABLE_AGGREGATION");
  return (dft_setting && *dft_setting == '1') || dftkit_getenv("DFTRACER_CONFIGURATION");
}

/* Returns a copy that is never freed, or null. Each thread keeps one for each distinct text, in a
 * hash table. */
DFTKIT_FUNCTION const char* dftkit_intern(const char* dft_text) {
  enum { dft_bucket_count = 4096 };
  struct dftkit_entry { /* The text follows it. */
    struct dftkit_entry* dft_next;
  };
  static __thread struct dftkit_entry** dft_buckets;
  struct dftkit_entry* dft_entry;
  size_t dft_length = 0, dft_hash = 0;
  if (!dft_buckets)
    dft_buckets = (struct dftkit_entry**)__builtin_calloc(dft_bucket_count, sizeof *dft_buckets);
  if (!dft_buckets) return NULL;
  for (; dft_text[dft_length]; ++dft_length) {
    dft_hash = (dft_hash * 31 + (unsigned char)dft_text[dft_length]) % dft_bucket_count;
  }
  for (dft_entry = dft_buckets[dft_hash]; dft_entry; dft_entry = dft_entry->dft_next) {
    if (__builtin_strcmp((const char*)(dft_entry + 1), dft_text) == 0)
      return (const char*)(dft_entry + 1);
  }
  dft_entry = (struct dftkit_entry*)__builtin_malloc(sizeof *dft_entry + dft_length + 1);
  if (!dft_entry) return NULL;
  dft_entry->dft_next = dft_buckets[dft_hash];
  dft_buckets[dft_hash] = dft_entry;
  return (const char*)__builtin_memcpy(dft_entry + 1, dft_text, dft_length + 1);
}

DFTKIT_RARE void dftkit_tag_text_unguarded(void* dft_span, const char* dft_key,
                                           const char* dft_text, int dft_type) {
  typedef void (*dft_Update)(struct DFTracerData*, const char*, const char*, int);
  const dft_Update dft_update_with_type = (dft_Update)DFTKIT_ENTRY(update_metadata_string_type);
  struct DFTracerData* dft_handle = dftkit_handle_of(dft_span);
  struct dftkit_copy* dft_copy;
  char dft_escaped[dftkit_key_size];
  if (!dft_handle || !dft_key) return;
  /* dftracer_view takes a file with text under `offset` for corrupt. */
  dftkit_escape(dft_escaped, sizeof dft_escaped,
                __builtin_strcmp(dft_key, "offset") == 0 ? "offset_text" : dft_key);
  dft_copy = dftkit_copy_for((struct dftkit_record*)dft_span, dft_escaped);
  if (!dft_copy) return;
  dftkit_escape(dft_copy->dft_text, sizeof dft_copy->dft_text, dft_text ? dft_text : "(null)");
  dft_text = dftkit_may_aggregate() ? dftkit_intern(dft_copy->dft_text) : dft_copy->dft_text;
  if (!dft_text) return;
  if (dft_type != 0 && dft_update_with_type) {
    dft_update_with_type(dft_handle, dft_copy->dft_key, dft_text, dft_type);
  } else {
    DFTKIT_CALL(update_metadata_string, (dft_handle, dft_copy->dft_key, dft_text));
  }
}

DFTKIT_RARE void dftkit_tag_int_unguarded(void* dft_span, const char* dft_key, int dft_value,
                                          int dft_type) {
  typedef void (*dft_Update)(struct DFTracerData*, const char*, int, int);
  const dft_Update dft_update_with_type = (dft_Update)DFTKIT_ENTRY(update_metadata_int_type);
  struct DFTracerData* dft_handle = dftkit_handle_of(dft_span);
  char dft_escaped[dftkit_key_size];
  if (!dft_handle || !dft_key) return;
  dftkit_escape(dft_escaped, sizeof dft_escaped, dft_key);
  if (dft_type != 0 && dft_update_with_type) {
    dft_update_with_type(dft_handle, dft_escaped, dft_value, dft_type);
  } else {
    DFTKIT_CALL(update_metadata_int, (dft_handle, dft_escaped, dft_value));
  }
}

#ifdef __cplusplus
}
#endif

#endif
