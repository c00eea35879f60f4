// One thread's calls, at about five bytes each.
// A call is written when it ends, so its caller is known only later. Read backwards, callers come first.
#pragma once

#include <cstdint>
#include <deque>

#include "report/profile/call_tree.h"

namespace dft::report {

struct Span {
  LabelId label = 0;
  Nanoseconds start = 0;
  Nanoseconds duration = 0;
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;

  Nanoseconds end() const { return start + duration; }
  Totals totals() const { return {1, duration, 0, bytes_read, bytes_written}; }
};

class SpanLog {
 public:
  void append(const Span& span);

  // Restores the order of ending, if a tool has sorted the trace otherwise or the clock was set back.
  void put_in_order();

  Nanoseconds latest_start() const { return latest_start_; }

  class Backwards {
   public:
    explicit Backwards(const SpanLog& log) : at_(log.bytes_.rbegin()), stop_(log.bytes_.rend()), end_(log.last_end_) {}
    bool next(Span& span);

   private:
    std::uint64_t take();

    std::deque<std::uint8_t>::const_reverse_iterator at_;
    std::deque<std::uint8_t>::const_reverse_iterator stop_;
    Nanoseconds end_;
  };

 private:
  void put(std::uint64_t number);

  std::deque<std::uint8_t> bytes_;
  Nanoseconds last_end_ = 0;
  Nanoseconds latest_start_ = 0;
  bool in_order_ = true;
};

}  // namespace dft::report
