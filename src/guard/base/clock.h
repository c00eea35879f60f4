// The guard's clock. It shows the same time as DFTracer's, CLOCK_REALTIME, so that the records of
// both nest.
#pragma once

#include <cstdint>
#include <ctime>

#include "guard/base/interpose.h"

namespace dft::guard {

using Nanoseconds = std::int64_t;

constexpr Nanoseconds microsecond = 1'000;
constexpr Nanoseconds millisecond = 1'000'000;
constexpr Nanoseconds second = 1'000'000'000;

inline Nanoseconds to_nanoseconds(const timespec& time) {
  return time.tv_sec * second + time.tv_nsec;
}

inline Nanoseconds read_clock(clockid_t clock) {
  timespec time;
  clock_gettime(clock, &time);
  return to_nanoseconds(time);
}

// Cheaper still than now(), but it advances only with the kernel's tick, every 1 to 10 ms.
inline Nanoseconds coarse_now() { return read_clock(CLOCK_REALTIME_COARSE); }

// Call once, before the gate opens.
void calibrate_clock();

#ifdef __x86_64__

// Two readings of the system's clock are most of what a folded call costs, and the processor's
// cycle counter takes less than half as long. It is trusted only for a short while after each
// reading of the system's clock, so it cannot drift.
struct ClockAnchor {
  Nanoseconds time;
  std::uint64_t cycles;
};

extern DFT_THREAD_LOCAL ClockAnchor clock_anchor;
extern double nanoseconds_per_cycle;
extern std::uint64_t trusted_cycles;

// Reads the system's clock, and starts the counter's next stretch there.
Nanoseconds renew_clock_anchor();

inline Nanoseconds now() {
  const std::uint64_t cycles = __builtin_ia32_rdtsc() - clock_anchor.cycles;
  if (cycles >= trusted_cycles) return renew_clock_anchor();
  return clock_anchor.time +
         static_cast<Nanoseconds>(static_cast<int>(cycles) * nanoseconds_per_cycle);
}

#else

inline Nanoseconds now() { return read_clock(CLOCK_REALTIME); }

#endif

}  // namespace dft::guard
