// The rules that decide whether a call is written or folded, and whether it is timed at all.
//
// A call is written on its own while that is cheap beside the work. Once the calls of one node of
// the call tree prove frequent and short, they are added to its fold, and one record is written for
// them all. Of the very shortest spans, only a sample is timed. docs/guard.md gives the same rules
// to users.
#pragma once

#include <algorithm>
#include <cstdint>

#include "guard/base/settings.h"
#include "guard/trace/call_tree.h"
#include "guard/trace/overhead.h"

namespace dft::guard {

// Writing a record takes a microsecond or two. So calls that are this far apart, or this long, are
// worth one, as long as the thread can afford records.
constexpr Nanoseconds worthwhile_interval = 100 * microsecond;
// So are a node's first calls, however close they are, which keeps small runs whole.
constexpr std::int64_t calls_before_folding = 100;
// A call this long is written whatever records have cost.
constexpr Nanoseconds always_slow = millisecond;
// A fold covers no more time than this, which is the resolution of a timeline.
constexpr Nanoseconds fold_window = 20 * millisecond;

// Two readings of the clock would distort a span whose own time is less than this. Of such spans,
// one in `sample_period` is timed. The others count as their callees' time plus the usual own time.
// The period is a prime, so as not to keep step with a loop.
constexpr double sampled_below = 2 * microsecond;
constexpr std::int32_t sample_period = 61;
// After any sign of a slow call among the short ones, this many are all timed.
constexpr std::int32_t timed_calls_after_a_slow_one = 200'000;

// Counts a timed call of the node, and says whether to fold it.
inline bool count_and_choose_folding(Node& node, Nanoseconds start, const Overhead& overhead) {
  const bool follows_closely = start - node.last_start < worthwhile_interval;
  node.last_start = start;
  ++node.timed_calls;
  if (settings.every_call || node.timed_calls == 1) return false;
  if (follows_closely && node.timed_calls > calls_before_folding) return true;
  return !overhead.can_afford_records(start);
}

// Whether a call that was to be folded is written all the same. The call that ends a fold's window
// is, because writing it also writes the fold.
inline bool stands_out(const Node& node, Nanoseconds start, Nanoseconds end,
                       const Overhead& overhead) {
  if (node.fold.calls != 0 && end - node.fold.first_start > fold_window) return true;
  if (end - start >= always_slow) return true;
  return end - start >= worthwhile_interval && overhead.can_afford_records(end);
}

inline void stop_sampling(Node& node) {
  node.calls_to_skip = 0;
  node.calls_to_time = timed_calls_after_a_slow_one;
}

// Adds a folded call to the moving average of the node's own time. If that average has settled and
// is short, the next calls are not timed.
inline void learn_own_time(Node& node, double own_time) {
  constexpr std::int64_t calls_in_average = 64;
  const std::int64_t measured =
      std::clamp<std::int64_t>(node.timed_calls - calls_before_folding, 1, calls_in_average);
  node.usual_own_time += (own_time - node.usual_own_time) / static_cast<double>(measured);
  if (node.calls_to_time > 0) --node.calls_to_time;
  const bool has_settled = measured == calls_in_average && node.calls_to_time == 0;
  if (has_settled && node.usual_own_time < sampled_below) node.calls_to_skip = sample_period - 1;
}

}  // namespace dft::guard
