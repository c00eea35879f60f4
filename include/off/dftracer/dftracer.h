/* The off switch: DFTracer's macros, for builds without DFTracer.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT
 *
 * Each argument is type-checked, and counts as used, but is never evaluated. START declares the variable that END and
 * UPDATE name, and statements carry their own semicolons where DFTracer's do, so the same code compiles both ways. */
#ifndef DFTRACER_KIT_OFF
#define DFTRACER_KIT_OFF 1
#pragma GCC system_header

#include <stddef.h>

#include "off_types.h"

/* The functions are never defined: a call in a dead branch is checked, then dropped even at -O0. */
#define DFT_OFF_CALL(call) (0 ? (void)call : (void)0)
#define DFT_OFF_UNUSED __attribute__((unused))

#ifdef __cplusplus
extern "C" {
#endif
struct DFTracerData;
void dft_off_init(const char* log_file, const char* data_dirs, int* process_id);
void dft_off_name(const char* name);
void dft_off_int(const struct DFTracerData* span, const char* key, int value, int type);
void dft_off_text(const struct DFTracerData* span, const char* key, const char* value, int type);
void dft_off_entity(const char* type, const char* key, EntityStore store, const char* uri);
void dft_off_entity_type(const char* type, EntityRole role, const char* description);
void dft_off_relate(const struct DFTracerData* span, EntityRelation relation, EntityID subject, EntityID object);
#ifdef __cplusplus
}
#endif

#define DFTRACER_C_INIT(log_file, data_dirs, process_id) DFT_OFF_CALL(dft_off_init(log_file, data_dirs, process_id));
#define DFTRACER_C_INIT_NO_BIND(log_file, data_dirs, process_id) DFTRACER_C_INIT(log_file, data_dirs, process_id)
#define DFTRACER_C_FINI() ((void)0)
#define DFTRACER_C_MARK_USED(name) DFT_OFF_CALL(dft_off_name(name));
#define DFTRACER_C_APP_METADATA_INT(key, value) DFT_OFF_CALL(dft_off_int(NULL, key, value, 0));
#define DFTRACER_C_APP_METADATA_STR(key, value) DFT_OFF_CALL(dft_off_text(NULL, key, value, 0));
#define DFTRACER_C_METADATA(name, key, value) \
  { DFTRACER_C_APP_METADATA_STR(key, value) }

#define DFTRACER_C_REGION_CLEANUP
#define DFTRACER_C_REGION_START(name) const struct DFTracerData* data_##name DFT_OFF_UNUSED = NULL;
#define DFTRACER_C_REGION_END(name) (void)sizeof(data_##name);
#define DFTRACER_C_REGION_UPDATE_INT(name, key, value) DFT_OFF_CALL(dft_off_int(data_##name, key, value, 0));
#define DFTRACER_C_REGION_UPDATE_STR(name, key, value) DFT_OFF_CALL(dft_off_text(data_##name, key, value, 0));
#define DFTRACER_C_REGION_UPDATE_INT_TYPE(name, key, value, type) \
  DFT_OFF_CALL(dft_off_int(data_##name, key, value, type));
#define DFTRACER_C_REGION_UPDATE_STR_TYPE(name, key, value, type) \
  DFT_OFF_CALL(dft_off_text(data_##name, key, value, type));
#define DFTRACER_C_REGION_RELATE(name, relation, entity) DFT_OFF_CALL(dft_off_relate(data_##name, relation, entity, 0));

#define DFTRACER_C_FUNCTION_START() DFTRACER_C_REGION_START(fn)
#define DFTRACER_C_FUNCTION_END() DFTRACER_C_REGION_END(fn)
#define DFTRACER_C_FUNCTION_UPDATE_INT(key, value) DFTRACER_C_REGION_UPDATE_INT(fn, key, value)
#define DFTRACER_C_FUNCTION_UPDATE_STR(key, value) DFTRACER_C_REGION_UPDATE_STR(fn, key, value)
#define DFTRACER_C_FUNCTION_UPDATE_INT_TYPE(key, value, type) DFTRACER_C_REGION_UPDATE_INT_TYPE(fn, key, value, type)
#define DFTRACER_C_FUNCTION_UPDATE_STR_TYPE(key, value, type) DFTRACER_C_REGION_UPDATE_STR_TYPE(fn, key, value, type)
#define DFTRACER_C_FUNCTION_RELATE(relation, entity) DFTRACER_C_REGION_RELATE(fn, relation, entity)
#define DFTRACER_C_FUNCTION_USES(type, key) DFTRACER_C_FUNCTION_UPDATE_STR(type, key)
#define DFTRACER_C_FUNCTION_GENERATES(type, key) DFTRACER_C_FUNCTION_UPDATE_STR(type, key)

/* A statement expression, so that the value may be used or dropped without a warning. */
#define DFTRACER_C_ENTITY(type, key, store, uri)         \
  __extension__({                                        \
    DFT_OFF_CALL(dft_off_entity(type, key, store, uri)); \
    DFT_ENTITY_NONE;                                     \
  })
#define DFTRACER_C_ENTITY_TYPE(type, role, description) DFT_OFF_CALL(dft_off_entity_type(type, role, description));
#define DFTRACER_C_ENTITY_RELATE(relation, subject, object) \
  DFT_OFF_CALL(dft_off_relate(NULL, relation, subject, object));

#ifdef __cplusplus
struct DFTracerOff {
  void update(const char* key, int value, MetadataType type = MT_KEY) const;
  void update(const char* key, const char* value, MetadataType type = MT_KEY) const;
  void relate(EntityRelation relation, EntityID entity) const;
};

#define DFTRACER_CPP_INIT(log_file, data_dirs, process_id) DFTRACER_C_INIT(log_file, data_dirs, process_id)
#define DFTRACER_CPP_INIT_NO_BIND(log_file, data_dirs, process_id) DFTRACER_C_INIT(log_file, data_dirs, process_id)
#define DFTRACER_CPP_FINI() DFTRACER_C_FINI()
#define DFTRACER_CPP_MARK_USED(name) DFTRACER_C_MARK_USED(name)
#define DFTRACER_CPP_APP_METADATA_INT(key, value) DFTRACER_C_APP_METADATA_INT(key, value)
#define DFTRACER_CPP_APP_METADATA_STR(key, value) DFTRACER_C_APP_METADATA_STR(key, value)
#define DFTRACER_CPP_METADATA(name, key, value) DFTRACER_C_METADATA(name, key, value)
#define DFTRACER_CPP_ENTITY(type, key, store, uri) DFTRACER_C_ENTITY(type, key, store, uri)
#define DFTRACER_CPP_ENTITY_TYPE(type, role, description) DFTRACER_C_ENTITY_TYPE(type, role, description)
#define DFTRACER_CPP_ENTITY_RELATE(relation, subject, object) DFTRACER_C_ENTITY_RELATE(relation, subject, object)

#define DFTRACER_CPP_REGION(name) DFTracerOff profiler_##name DFT_OFF_UNUSED = DFTracerOff();
#define DFTRACER_CPP_REGION_UPDATE(name, key, value) DFT_OFF_CALL(profiler_##name.update(key, value));
#define DFTRACER_CPP_REGION_UPDATE_TYPE(name, key, value, type) DFT_OFF_CALL(profiler_##name.update(key, value, type));
#define DFTRACER_CPP_REGION_RELATE(name, relation, entity) DFT_OFF_CALL(profiler_##name.relate(relation, entity));

#define DFTRACER_CPP_REGION_START(name) DFTracerOff* profiler_##name DFT_OFF_UNUSED = NULL;
#define DFTRACER_CPP_REGION_END(name) (void)sizeof(*profiler_##name)
#define DFTRACER_CPP_REGION_DYN_UPDATE(name, key, value) DFT_OFF_CALL(profiler_##name->update(key, value));
#define DFTRACER_CPP_REGION_DYN_UPDATE_TYPE(name, key, value, type) \
  DFT_OFF_CALL(profiler_##name->update(key, value, type));
#define DFTRACER_CPP_REGION_DYN_RELATE(name, relation, entity) DFT_OFF_CALL(profiler_##name->relate(relation, entity));

#define DFTRACER_CPP_FUNCTION() DFTRACER_CPP_REGION(dft_fn)
#define DFTRACER_CPP_FUNCTION_UPDATE(key, value) DFTRACER_CPP_REGION_UPDATE(dft_fn, key, value)
#define DFTRACER_CPP_FUNCTION_UPDATE_TYPE(key, value, type) DFTRACER_CPP_REGION_UPDATE_TYPE(dft_fn, key, value, type)
#define DFTRACER_CPP_FUNCTION_RELATE(relation, entity) DFTRACER_CPP_REGION_RELATE(dft_fn, relation, entity)
#define DFTRACER_CPP_FUNCTION_USES(type, key) DFTRACER_CPP_FUNCTION_UPDATE(type, key)
#define DFTRACER_CPP_FUNCTION_GENERATES(type, key) DFTRACER_CPP_FUNCTION_UPDATE(type, key)
#endif

#endif
