/* The off switch: DFTracer's macros, for builds without DFTracer.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT
 *
 * Each argument is type-checked, and counts as used, but is never evaluated. START declares the
 * variable that END and UPDATE name, and statements carry their own semicolons where DFTracer's do,
 * so the same code compiles both ways. */
#ifndef DFTRACER_KIT_OFF
#define DFTRACER_KIT_OFF 1
#pragma GCC system_header

#include <stddef.h>

#include "off_types.h"

/* START and its tags come first in a function, before the declarations that C89 wants there. */
#ifndef __cplusplus
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#endif

/* The functions are never defined: a call in a dead branch is checked, then dropped even at -O0. */
#define DFT_OFF_CALL(call) (0 ? (void)call : (void)0)
#define DFT_OFF_UNUSED __attribute__((unused))

#ifdef __cplusplus
extern "C" {
#endif
/* Holds any signed or unsigned 64-bit value, so that passing one raises no warning. */
#ifdef __SIZEOF_INT128__
__extension__ typedef __int128 dft_off_number;
#else
__extension__ typedef long long dft_off_number;
#endif
struct DFTracerData;
void dft_off_init(const char*, const char*, int*);
void dft_off_name(const char*);
void dft_off_int(const struct DFTracerData*, const char*, dft_off_number, int);
void dft_off_text(const struct DFTracerData*, const char*, const char*, int);
void dft_off_entity(const char*, const char*, EntityStore, const char*);
void dft_off_entity_type(const char*, EntityRole, const char*);
void dft_off_relate(const struct DFTracerData*, EntityRelation, EntityID, EntityID);
#ifdef __cplusplus
}
#endif

#define DFTRACER_C_INIT(log_file, data_dirs, process_id) \
  DFT_OFF_CALL(dft_off_init(log_file, data_dirs, process_id));
#define DFTRACER_C_INIT_NO_BIND(log_file, data_dirs, process_id) \
  DFTRACER_C_INIT(log_file, data_dirs, process_id)
#define DFTRACER_C_FINI() ((void)0)
#define DFTRACER_C_MARK_USED(name) DFT_OFF_CALL(dft_off_name(name));
#define DFTRACER_C_APP_METADATA_INT(key, value) DFT_OFF_CALL(dft_off_int(NULL, key, value, 0));
#define DFTRACER_C_APP_METADATA_STR(key, value) DFT_OFF_CALL(dft_off_text(NULL, key, value, 0));
#define DFTRACER_C_METADATA(name, key, value) \
  { DFTRACER_C_APP_METADATA_STR(key, value) }

#define DFTRACER_C_REGION_CLEANUP
#define DFTRACER_C_REGION_START(name) \
  const struct DFTracerData* dft_off_span_##name DFT_OFF_UNUSED = NULL;
#define DFTRACER_C_REGION_END(name) (void)sizeof(dft_off_span_##name);
#define DFTRACER_C_REGION_UPDATE_INT(name, key, value) \
  DFT_OFF_CALL(dft_off_int(dft_off_span_##name, key, value, 0));
#define DFTRACER_C_REGION_UPDATE_STR(name, key, value) \
  DFT_OFF_CALL(dft_off_text(dft_off_span_##name, key, value, 0));
#define DFTRACER_C_REGION_UPDATE_INT_TYPE(name, key, value, type) \
  DFT_OFF_CALL(dft_off_int(dft_off_span_##name, key, value, type));
#define DFTRACER_C_REGION_UPDATE_STR_TYPE(name, key, value, type) \
  DFT_OFF_CALL(dft_off_text(dft_off_span_##name, key, value, type));
#define DFTRACER_C_REGION_RELATE(name, relation, entity) \
  DFT_OFF_CALL(dft_off_relate(dft_off_span_##name, relation, entity, 0));

#define DFTRACER_C_FUNCTION_START() DFTRACER_C_REGION_START(fn)
#define DFTRACER_C_FUNCTION_END() DFTRACER_C_REGION_END(fn)
#define DFTRACER_C_FUNCTION_UPDATE_INT(key, value) DFTRACER_C_REGION_UPDATE_INT(fn, key, value)
#define DFTRACER_C_FUNCTION_UPDATE_STR(key, value) DFTRACER_C_REGION_UPDATE_STR(fn, key, value)
#define DFTRACER_C_FUNCTION_UPDATE_INT_TYPE(key, value, type) \
  DFTRACER_C_REGION_UPDATE_INT_TYPE(fn, key, value, type)
#define DFTRACER_C_FUNCTION_UPDATE_STR_TYPE(key, value, type) \
  DFTRACER_C_REGION_UPDATE_STR_TYPE(fn, key, value, type)
#define DFTRACER_C_FUNCTION_RELATE(relation, entity) DFTRACER_C_REGION_RELATE(fn, relation, entity)
#define DFTRACER_C_FUNCTION_USES(type, key) DFTRACER_C_FUNCTION_UPDATE_STR(type, key)
#define DFTRACER_C_FUNCTION_GENERATES(type, key) DFTRACER_C_FUNCTION_UPDATE_STR(type, key)

/* A statement expression, so that the value may be used or dropped without a warning. */
#define DFTRACER_C_ENTITY(type, key, store, uri)         \
  __extension__({                                        \
    DFT_OFF_CALL(dft_off_entity(type, key, store, uri)); \
    DFT_ENTITY_NONE;                                     \
  })
#define DFTRACER_C_ENTITY_TYPE(type, role, description) \
  DFT_OFF_CALL(dft_off_entity_type(type, role, description));
#define DFTRACER_C_ENTITY_RELATE(relation, subject, object) \
  DFT_OFF_CALL(dft_off_relate(NULL, relation, subject, object));

#ifdef __cplusplus
extern "C++" {
struct DFTracerOff {
  void dft_tag(const char*, const char*, int = 0) const;
  void dft_tag(const char*, int, int = 0) const;
  void dft_tag(const char*, unsigned, int = 0) const;
  void dft_tag(const char*, long, int = 0) const;
  void dft_tag(const char*, unsigned long, int = 0) const;
  void dft_tag(const char*, long long, int = 0) const;
  void dft_tag(const char*, unsigned long long, int = 0) const;
  void dft_tag(const char*, double, int = 0) const;
  void dft_tag(const char*, long double, int = 0) const;
  void dft_relate(EntityRelation, EntityID) const;
};
}

/* DFTracer's MetadataType is declared only for the argument that names it. */
#define DFT_OFF_TYPE(type)                             \
  __extension__({                                      \
    enum MetadataType { MT_KEY, MT_VALUE, MT_IGNORE }; \
    static_cast<int>(type);                            \
  })

#define DFTRACER_CPP_INIT(log_file, data_dirs, process_id) \
  DFTRACER_C_INIT(log_file, data_dirs, process_id)
#define DFTRACER_CPP_INIT_NO_BIND(log_file, data_dirs, process_id) \
  DFTRACER_C_INIT(log_file, data_dirs, process_id)
#define DFTRACER_CPP_FINI() DFTRACER_C_FINI()
#define DFTRACER_CPP_MARK_USED(name) DFTRACER_C_MARK_USED(name)
#define DFTRACER_CPP_APP_METADATA_INT(key, value) DFTRACER_C_APP_METADATA_INT(key, value)
#define DFTRACER_CPP_APP_METADATA_STR(key, value) DFTRACER_C_APP_METADATA_STR(key, value)
#define DFTRACER_CPP_METADATA(name, key, value) DFTRACER_C_METADATA(name, key, value)
#define DFTRACER_CPP_ENTITY(type, key, store, uri) DFTRACER_C_ENTITY(type, key, store, uri)
#define DFTRACER_CPP_ENTITY_TYPE(type, role, description) \
  DFTRACER_C_ENTITY_TYPE(type, role, description)
#define DFTRACER_CPP_ENTITY_RELATE(relation, subject, object) \
  DFTRACER_C_ENTITY_RELATE(relation, subject, object)

#define DFTRACER_CPP_REGION(name) DFTracerOff dft_off_scope_##name DFT_OFF_UNUSED = DFTracerOff();
#define DFTRACER_CPP_REGION_UPDATE(name, key, value) \
  DFT_OFF_CALL(dft_off_scope_##name.dft_tag(key, value));
#define DFTRACER_CPP_REGION_UPDATE_TYPE(name, key, value, type) \
  DFT_OFF_CALL(dft_off_scope_##name.dft_tag(key, value, DFT_OFF_TYPE(type)));
#define DFTRACER_CPP_REGION_RELATE(name, relation, entity) \
  DFT_OFF_CALL(dft_off_scope_##name.dft_relate(relation, entity));

#define DFTRACER_CPP_REGION_START(name) DFTracerOff* dft_off_scope_##name DFT_OFF_UNUSED = NULL;
#define DFTRACER_CPP_REGION_END(name) (void)sizeof(*dft_off_scope_##name)
#define DFTRACER_CPP_REGION_DYN_UPDATE(name, key, value) \
  DFT_OFF_CALL(dft_off_scope_##name->dft_tag(key, value));
#define DFTRACER_CPP_REGION_DYN_UPDATE_TYPE(name, key, value, type) \
  DFT_OFF_CALL(dft_off_scope_##name->dft_tag(key, value, DFT_OFF_TYPE(type)));
#define DFTRACER_CPP_REGION_DYN_RELATE(name, relation, entity) \
  DFT_OFF_CALL(dft_off_scope_##name->dft_relate(relation, entity));

#define DFTRACER_CPP_FUNCTION() DFTRACER_CPP_REGION(dft_fn)
#define DFTRACER_CPP_FUNCTION_UPDATE(key, value) DFTRACER_CPP_REGION_UPDATE(dft_fn, key, value)
#define DFTRACER_CPP_FUNCTION_UPDATE_TYPE(key, value, type) \
  DFTRACER_CPP_REGION_UPDATE_TYPE(dft_fn, key, value, type)
#define DFTRACER_CPP_FUNCTION_RELATE(relation, entity) \
  DFTRACER_CPP_REGION_RELATE(dft_fn, relation, entity)
#define DFTRACER_CPP_FUNCTION_USES(type, key) DFTRACER_CPP_FUNCTION_UPDATE(type, key)
#define DFTRACER_CPP_FUNCTION_GENERATES(type, key) DFTRACER_CPP_FUNCTION_UPDATE(type, key)
#endif

#endif
