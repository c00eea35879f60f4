/* The types and constants that arguments of DFTracer's macros can name. Included by the off switch.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT */
#include <stdint.h>

#define DF_DATA_EVENT 0
#define DF_METADATA_EVENT 1

typedef uint64_t EntityID;
#define DFT_ENTITY_NONE ((EntityID)0)

typedef enum {
  DFT_STORE_MEMORY,
  DFT_STORE_GPU_MEMORY,
  DFT_STORE_LOCAL_DISK,
  DFT_STORE_PARALLEL_FS,
  DFT_STORE_BURST_BUFFER,
  DFT_STORE_OBJECT_STORE,
  DFT_STORE_DATABASE,
  DFT_STORE_NETWORK,
  DFT_STORE_OTHER
} EntityStore;

typedef enum {
  DFT_ROLE_UNKNOWN,
  DFT_ROLE_INPUT,
  DFT_ROLE_OUTPUT,
  DFT_ROLE_INTERMEDIATE,
  DFT_ROLE_PARAMETER,
  DFT_ROLE_REFERENCE
} EntityRole;

typedef enum {
  DFT_REL_USED,
  DFT_REL_GENERATED,
  DFT_REL_INVALIDATED,
  DFT_REL_UPDATED,
  DFT_REL_DERIVED_FROM = 16,
  DFT_REL_REVISION_OF,
  DFT_REL_CONTAINS,
  DFT_REL_PART_OF,
  DFT_REL_SPECIALIZATION_OF,
  DFT_REL_ALTERNATE_OF,
  DFT_REL_DEPENDS_ON
} EntityRelation;
