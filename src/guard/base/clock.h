// The guard reads the same clock as DFTracer, so that the records of both nest.
#pragma once

#include <cstdint>
#include <ctime>

namespace dft::guard {

using Nanoseconds = std::int64_t;

constexpr Nanoseconds microsecond = 1'000;
constexpr Nanoseconds millisecond = 1'000'000;
constexpr Nanoseconds second = 1'000'000'000;

inline Nanoseconds to_nanoseconds(const timespec& time) { return time.tv_sec * second + time.tv_nsec; }

inline Nanoseconds read_clock(clockid_t clock) {
  timespec time;
  clock_gettime(clock, &time);
  return to_nanoseconds(time);
}

inline Nanoseconds now() { return read_clock(CLOCK_REALTIME); }

// Several times cheaper than now(), but it advances only with the kernel's tick, every 1 to 10 ms.
inline Nanoseconds coarse_now() { return read_clock(CLOCK_REALTIME_COARSE); }

}  // namespace dft::guard
