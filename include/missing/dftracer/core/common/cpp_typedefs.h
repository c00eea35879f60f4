/* The 2.0.0 and 2.0.2 wheels include this header but omit it. It declares what their dftracer.h
 * uses.
 * Part of dftracer-kit. SPDX-License-Identifier: MIT */
#pragma once

#include <stdint.h>

namespace dftracer {
class Metadata;
}

enum MetadataType : uint8_t { MT_KEY, MT_VALUE, MT_IGNORE };
