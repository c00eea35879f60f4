/* The 2.0.0 and 2.0.2 wheels include this header but omit it. They need nothing from it beyond
 * cpp_typedefs.h.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT */
#include <dftracer/core/common/cpp_typedefs.h>
