/* The macros that every release supports. This file needs no header of the C library, so it can
 * precede _GNU_SOURCE.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT
 *
 * A macro brings its own semicolon where DFTracer's does, so that the same code compiles with
 * either header. */
#ifndef DFTRACER_KIT_MACROS_H
#define DFTRACER_KIT_MACROS_H
#pragma GCC system_header

#include <stddef.h>

#ifndef DFTRACER_KIT_FULL_API
#define DFTRACER_DFTRACER_H
#define DF_DATA_EVENT 0
#define DF_METADATA_EVENT 1
#define C_LOG_CATEGORY "C_APP"
#define CPP_LOG_CATEGORY "CPP_APP"
#endif

#pragma GCC visibility push(default)
#include "kit_guard_only.h"
#include "kit_scope.h"
#include "kit_spans.h"
#pragma GCC visibility pop

/* START and its tags come first in a function, before the declarations that C89 wants there. */
#ifndef __cplusplus
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#endif

#define DFTRACER_C_INIT(log_file, data_dirs, process_id) \
  dftkit_init(log_file, data_dirs, process_id, "C_APP");
#define DFTRACER_C_INIT_NO_BIND(log_file, data_dirs, process_id) \
  dftkit_init_no_bind(log_file, data_dirs, process_id, "C_APP");
#define DFTRACER_C_FINI() dftkit_finish()
#define DFTRACER_C_MARK_USED(name) dftkit_mark_used(name);
#define DFTRACER_C_APP_METADATA_INT(key, value) dftkit_describe_with_number(key, value);
#define DFTRACER_C_APP_METADATA_STR(key, value) dftkit_describe_with_text(key, value);
#define DFTRACER_C_METADATA(name, key, value) \
  { dftkit_write_metadata(key, value); }

#define DFTRACER_C_REGION_CLEANUP __attribute__((__cleanup__(dftkit_end), __unused__))
#define DFTRACER_C_REGION_START(name) \
  void* dftkit_span_##name DFTRACER_C_REGION_CLEANUP = dftkit_start(#name, "C_APP");
#define DFTRACER_C_REGION_END(name) dftkit_end(&dftkit_span_##name);
#define DFTRACER_C_REGION_UPDATE_INT(name, key, value) \
  dftkit_tag_number(dftkit_span_##name, key, value, 0);
#define DFTRACER_C_REGION_UPDATE_STR(name, key, value) \
  dftkit_tag_text(dftkit_span_##name, key, value, 0);
#define DFTRACER_C_REGION_UPDATE_INT_TYPE(name, key, value, type) \
  dftkit_tag_number(dftkit_span_##name, key, value, type);
#define DFTRACER_C_REGION_UPDATE_STR_TYPE(name, key, value, type) \
  dftkit_tag_text(dftkit_span_##name, key, value, type);

#define DFTRACER_C_FUNCTION_START() \
  void* dftkit_span_fn DFTRACER_C_REGION_CLEANUP = dftkit_start(__extension__ __func__, "C_APP");
#define DFTRACER_C_FUNCTION_END() dftkit_end(&dftkit_span_fn);
#define DFTRACER_C_FUNCTION_UPDATE_INT(key, value) dftkit_tag_number(dftkit_span_fn, key, value, 0);
#define DFTRACER_C_FUNCTION_UPDATE_STR(key, value) dftkit_tag_text(dftkit_span_fn, key, value, 0);
#define DFTRACER_C_FUNCTION_UPDATE_INT_TYPE(key, value, type) \
  dftkit_tag_number(dftkit_span_fn, key, value, type);
#define DFTRACER_C_FUNCTION_UPDATE_STR_TYPE(key, value, type) \
  dftkit_tag_text(dftkit_span_fn, key, value, type);

#ifdef __cplusplus
#define DFTRACER_CPP_INIT(log_file, data_dirs, process_id) \
  dftkit_init(log_file, data_dirs, process_id, "CPP_APP");
#define DFTRACER_CPP_INIT_NO_BIND(log_file, data_dirs, process_id) \
  dftkit_init_no_bind(log_file, data_dirs, process_id, "CPP_APP");
#define DFTRACER_CPP_FINI() dftkit_finish()
#define DFTRACER_CPP_MARK_USED(name) dftkit_mark_used(name);
#define DFTRACER_CPP_APP_METADATA_INT(key, value) dftkit_describe_with_number(key, value);
#define DFTRACER_CPP_APP_METADATA_STR(key, value) dftkit_describe_with_text(key, value);
#define DFTRACER_CPP_METADATA(name, key, value) \
  { dftkit_write_metadata(key, value); }

#define DFTRACER_CPP_REGION(name) dftkit_scope dftkit_scope_##name(#name, "CPP_APP");
#define DFTRACER_CPP_REGION_UPDATE(name, key, value) \
  dftkit_tag(dftkit_scope_##name.dft_span, key, value, 0);
#define DFTRACER_CPP_REGION_UPDATE_TYPE(name, key, value, type) \
  DFTKIT_TYPED_TAG(dftkit_scope_##name, key, value, type);

#define DFTRACER_CPP_REGION_START(name) dftkit_scope dftkit_region_##name(#name, "CPP_APP");
#define DFTRACER_CPP_REGION_END(name) dftkit_end(&dftkit_region_##name.dft_span)
#define DFTRACER_CPP_REGION_DYN_UPDATE(name, key, value) \
  dftkit_tag(dftkit_region_##name.dft_span, key, value, 0);
#define DFTRACER_CPP_REGION_DYN_UPDATE_TYPE(name, key, value, type) \
  DFTKIT_TYPED_TAG(dftkit_region_##name, key, value, type);

#define DFTRACER_CPP_FUNCTION() dftkit_scope profiler_dft_fn(__FUNCTION__, "CPP_APP");
#define DFTRACER_CPP_FUNCTION_UPDATE(key, value) \
  dftkit_tag(profiler_dft_fn.dft_span, key, value, 0);
#define DFTRACER_CPP_FUNCTION_UPDATE_TYPE(key, value, type) \
  DFTKIT_TYPED_TAG(profiler_dft_fn, key, value, type);
#endif

#endif
