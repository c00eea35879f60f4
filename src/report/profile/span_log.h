// One thread's records, at five to ten bytes each.
// A call is written when it ends, so its caller is known only later. Read backwards, callers come
// first.
#pragma once

#include <cstdint>
#include <deque>

#include "report/profile/call_tree.h"
#include "report/profile/file_table.h"

namespace dft::report {

// One record of a call, or of many that were folded.
struct Span {
  enum Flag : std::uint8_t {
    folded = 1,
    unended = 2,
    inherited = 4,  // A forked child took it over, so it is not another call.
    off_stack = 8,  // DFTracer wrote it, so the depths of its callees do not count it.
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

  // All but the inclusive and exclusive time, which depend on its callees.
  Totals totals() const;
};

class SpanLog {
 public:
  void append(const Span& span);

  // Restores the order of ending, if a tool has sorted the trace otherwise or the clock was set
  // back.
  void put_in_order();

  Nanoseconds latest_start() const { return latest_start_; }

  class Backwards {
   public:
    explicit Backwards(const SpanLog& log)
        : at_(log.bytes_.rbegin()), stop_(log.bytes_.rend()), start_(log.last_start_) {}

    bool done() const { return at_ == stop_; }
    Span next();

   private:
    std::uint64_t take();

    std::deque<std::uint8_t>::const_reverse_iterator at_;
    std::deque<std::uint8_t>::const_reverse_iterator stop_;
    Nanoseconds start_;
  };

 private:
  void put(std::uint64_t number);

  std::deque<std::uint8_t> bytes_;
  Nanoseconds last_start_ = 0;
  Nanoseconds last_end_ = 0;
  Nanoseconds latest_start_ = 0;
  bool in_order_ = true;
};

}  // namespace dft::report
