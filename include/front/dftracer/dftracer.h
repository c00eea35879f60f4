/* Stands in front of DFTracer's header, so that it compiles silently whatever the program's flags.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT */
#pragma GCC system_header

/* From 2.1, the C macros use NULL without including its header. */
#include <stddef.h>

/* The 1.0 header holds a pointer to a map of std::any, and would otherwise need C++17. */
#if defined(__cplusplus) && __cplusplus < 201703L
namespace std {
class any;
}
#endif

#include_next <dftracer/dftracer.h>
