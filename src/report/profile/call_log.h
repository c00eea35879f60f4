// The calls of one thread, packed into five to ten bytes each.
//
// A trace has a call's record when the call ends, so its caller is known only later. The records
// are therefore kept until the trace ends, and are then read backwards, which puts callers first.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>

#include "report/profile/call_tree.h"
#include "report/profile/file_table.h"

namespace dft::report {

// What the report keeps of one call, or of many that were folded.
struct CallRecord {
  enum Flag : std::uint8_t {
    folded = 1,
    unended = 2,
    // A forked child took the span over from its parent, so it is not another call.
    inherited = 4,
    // DFTracer wrote it. It was not on the guard's stack, so its callees have the same depth.
    off_stack = 8,
    omp_parallel = 16,
    omp_thread = 32,
  };

  LabelId label = 0;
  Nanoseconds start = 0;
  Nanoseconds duration = 0;
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
  FileId file = no_file;
  Operation operation = Operation::other;  // On that file.

  // Only the guard records the rest.
  std::uint64_t depth = 0;
  std::uint64_t flags = 0;
  std::uint64_t calls = 1;
  Nanoseconds overhead = 0;  // The part of `duration` that is the guard's.
  Nanoseconds gaps = 0;      // The time between folded calls.
  std::uint64_t region = 0;  // Of OpenMP, numbered from 1 within the process.
  std::uint64_t thread = 0;  // Its number in that region's team.

  bool is(Flag flag) const { return (flags & flag) != 0; }
  Nanoseconds end() const { return start + duration + gaps; }
  Nanoseconds net_duration() const { return duration - std::min(duration, overhead); }

  // Without the inclusive and exclusive time, which depend on its callees.
  Totals totals() const;
};

class CallLog {
 public:
  void append(const CallRecord& call);

  // Restores the order in which the calls ended. A tool may have sorted the trace otherwise, or the
  // clock may have been set back.
  void sort_by_end();

  Nanoseconds latest_start() const { return latest_start_; }

  // Reads a log from its last call to its first.
  class Backwards {
   public:
    explicit Backwards(const CallLog& log)
        : next_byte_(log.bytes_.rbegin()), end_(log.bytes_.rend()), next_start_(log.last_start_) {}

    bool done() const { return next_byte_ == end_; }
    CallRecord next();

   private:
    std::uint64_t take();

    std::deque<std::uint8_t>::const_reverse_iterator next_byte_;
    std::deque<std::uint8_t>::const_reverse_iterator end_;
    Nanoseconds next_start_;
  };

 private:
  void put(std::uint64_t number);

  std::deque<std::uint8_t> bytes_;
  Nanoseconds last_start_ = 0;
  Nanoseconds last_end_ = 0;
  Nanoseconds latest_start_ = 0;
  bool is_sorted_ = true;
};

}  // namespace dft::report
