/* DFTracer's annotation macros, made safe. This header stands in front of DFTracer's own.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT
 *
 * The macros take the same arguments as DFTracer's, and call its C interface. With them, a span
 * closes exactly once on any way out, a number is recorded whole, and a string may be NULL or
 * change after it is tagged.
 *
 * DFTracer's header declares common names, such as finalize, SEPARATOR and ValueType, and brings
 * standard headers. It is therefore read only if DFTRACER_KIT_FULL_API is defined, for code that
 * needs more than the macros. */
#ifndef DFTRACER_KIT_FRONT_H
#define DFTRACER_KIT_FRONT_H
#pragma GCC system_header

#pragma GCC visibility push(default)

#ifdef DFTRACER_KIT_FULL_API
/* The 1.0 header holds a pointer to a map of std::any, and would otherwise need C++17. */
#if defined(__cplusplus) && __cplusplus < 201703L
namespace std {
class any;
}
#endif
#include_next <dftracer/dftracer.h>
#endif

/* These define DFTracer's macros anew. */
#include "kit_entities.h"
#include "kit_macros.h"

#pragma GCC visibility pop

#endif
