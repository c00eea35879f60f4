#include "guard/base/clock.h"

namespace dft::guard {

#ifdef __x86_64__

DFT_THREAD_LOCAL ClockAnchor clock_anchor;
double nanoseconds_per_cycle = 0;
std::uint64_t trusted_cycles = 0;

namespace {

constexpr Nanoseconds trusted_stretch = 50 * microsecond;
constexpr Nanoseconds calibration_stretch = 100 * microsecond;

// `cycles` is 0 if the thread was interrupted, so that the two readings do not belong together.
ClockAnchor read_both(clockid_t clock) {
  constexpr std::uint64_t most_cycles_undisturbed = 1000;
  const std::uint64_t before = __builtin_ia32_rdtsc();
  const Nanoseconds time = read_clock(clock);
  const std::uint64_t cycles = __builtin_ia32_rdtsc() - before;
  return {time, cycles <= most_cycles_undisturbed ? before + cycles / 2 : 0};
}

}  // namespace

// The rate is measured against a clock that no one can set. If that fails, the counter is never
// used.
void calibrate_clock() {
  read_both(CLOCK_MONOTONIC);  // The first reading is slow.
  const ClockAnchor first = read_both(CLOCK_MONOTONIC);
  ClockAnchor last = first;
  // The count ends the loop under a library that fakes the time.
  for (int count = 0; count < 10'000 && last.time - first.time < calibration_stretch; ++count) {
    last = read_both(CLOCK_MONOTONIC);
  }
  if (first.cycles == 0 || last.cycles <= first.cycles ||
      last.time - first.time < calibration_stretch) {
    return;
  }
  nanoseconds_per_cycle =
      static_cast<double>(last.time - first.time) / static_cast<double>(last.cycles - first.cycles);
  trusted_cycles = static_cast<std::uint64_t>(trusted_stretch / nanoseconds_per_cycle);
}

DFT_NOINLINE Nanoseconds renew_clock_anchor() {
  const ClockAnchor reading = read_both(CLOCK_REALTIME);
  clock_anchor.time = reading.time;
  // A signal handler that comes between these lines finds the old count of cycles, which has run
  // out.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  clock_anchor.cycles = reading.cycles;
  return reading.time;
}

#else

void calibrate_clock() {}

#endif

}  // namespace dft::guard
