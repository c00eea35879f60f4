/* The macros for entities and their relations, with the releases that have them.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT */
#pragma GCC system_header

/* DFTracer's header for them needs C99. */
#if __has_include(<dftracer/core/common/entity.h>) && \
    (defined(__cplusplus) || defined(__STDC_VERSION__))
#include <stdint.h>

#include "kit_macros.h"

/* That header needs one type from another, which has many common names besides. */
#ifndef DFTRACER_TYPEDEF_H
#define DFTRACER_TYPEDEF_H
typedef uint64_t EntityID;
#include <dftracer/core/common/entity.h>
#undef DFTRACER_TYPEDEF_H
#else
#include <dftracer/core/common/entity.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

EntityID dftracer_declare_entity(const char*, const char*, EntityStore, const char*);
void dftracer_declare_entity_type(const char*, EntityRole, const char*);
void dftracer_relate_entities(EntityRelation, EntityID, EntityID);
void update_relation(struct DFTracerData*, EntityRelation, EntityID);

DFTKIT_FUNCTION void dftkit_relate(void* dft_span, EntityRelation dft_relation,
                                   EntityID dft_entity) {
  if (dft_span && DFTKIT_MODE() == dftkit_guarded)
    DFTKIT_CALL(update_relation, ((struct DFTracerData*)dft_span, dft_relation, dft_entity));
  if (dftkit_handle_of(dft_span))
    DFTKIT_CALL(update_relation, (dftkit_handle_of(dft_span), dft_relation, dft_entity));
}

#ifdef __cplusplus
}
#endif

#define DFTKIT_IN_MEMORY(type, key) dftracer_declare_entity(type, key, DFT_STORE_MEMORY, NULL)

#define DFTRACER_C_ENTITY(type, key, store, uri) dftracer_declare_entity(type, key, store, uri)
#define DFTRACER_C_ENTITY_TYPE(type, role, description) \
  dftracer_declare_entity_type(type, role, description);
#define DFTRACER_C_ENTITY_RELATE(relation, subject, object) \
  dftracer_relate_entities(relation, subject, object);
#define DFTRACER_C_REGION_RELATE(name, relation, entity) \
  dftkit_relate(dftkit_span_##name, relation, entity);
#define DFTRACER_C_FUNCTION_RELATE(relation, entity) \
  dftkit_relate(dftkit_span_fn, relation, entity);
#define DFTRACER_C_FUNCTION_USES(type, key) \
  DFTRACER_C_FUNCTION_RELATE(DFT_REL_USED, DFTKIT_IN_MEMORY(type, key))
#define DFTRACER_C_FUNCTION_GENERATES(type, key) \
  DFTRACER_C_FUNCTION_RELATE(DFT_REL_GENERATED, DFTKIT_IN_MEMORY(type, key))

#ifdef __cplusplus
#define DFTRACER_CPP_ENTITY(type, key, store, uri) DFTRACER_C_ENTITY(type, key, store, uri)
#define DFTRACER_CPP_ENTITY_TYPE(type, role, description) \
  DFTRACER_C_ENTITY_TYPE(type, role, description)
#define DFTRACER_CPP_ENTITY_RELATE(relation, subject, object) \
  DFTRACER_C_ENTITY_RELATE(relation, subject, object)
#define DFTRACER_CPP_REGION_RELATE(name, relation, entity) \
  dftkit_relate(dftkit_scope_##name.dft_span, relation, entity);
#define DFTRACER_CPP_REGION_DYN_RELATE(name, relation, entity) \
  dftkit_relate(dftkit_region_##name.dft_span, relation, entity);
#define DFTRACER_CPP_FUNCTION_RELATE(relation, entity) \
  dftkit_relate(profiler_dft_fn.dft_span, relation, entity);
#define DFTRACER_CPP_FUNCTION_USES(type, key) \
  DFTRACER_CPP_FUNCTION_RELATE(DFT_REL_USED, DFTKIT_IN_MEMORY(type, key))
#define DFTRACER_CPP_FUNCTION_GENERATES(type, key) \
  DFTRACER_CPP_FUNCTION_RELATE(DFT_REL_GENERATED, DFTKIT_IN_MEMORY(type, key))
#endif

#endif
