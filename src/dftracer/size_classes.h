// The ranges of request sizes that the guard keeps apart when it folds calls.
#pragma once

#include <cstdint>

namespace dft::dftracer {

inline constexpr std::uint32_t size_classes = 72;

// Each class ends at a power of two, or at one of the other bounds of Darshan's histogram, so that
// a report can fill either kind of histogram exactly.
constexpr std::uint32_t size_class(std::int64_t bytes) {
  if (bytes <= 1) return bytes == 1 ? 1 : 0;
  // 2 bytes are in class 2, 3 and 4 bytes in class 3, and so on.
  std::uint32_t number = 65 - __builtin_clzll(bytes - 1);
  constexpr std::int64_t other_bounds[] = {100, 10 << 10, 100 << 10, 10 << 20, 100 << 20};
  for (const std::int64_t bound : other_bounds) number += bytes > bound ? 1 : 0;
  return number;
}

}  // namespace dft::dftracer
