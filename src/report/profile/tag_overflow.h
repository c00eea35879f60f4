// Finds the tags of spans that have overflowed. DFTracer's own macros take a 32-bit int, so they
// record an offset or a size of 2 GiB or more wrongly.
//
// A tag is suspect only if its key suggests an offset or a size. It has overflowed if it equals the
// low 32 bits of a larger number that an I/O call inside the span was given, or if it is far below
// zero. An overflow to a positive number goes unnoticed if there is no such call.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "trace/event.h"

namespace dft::report {

struct TagOverflow {
  std::string_view key;
  std::int64_t recorded;
  std::optional<std::int64_t> actual;  // What the I/O call was given.
};

// Takes the events of one thread, in order.
class OverflowDetector {
 public:
  // Returns the event's first tag that has overflowed.
  std::optional<TagOverflow> check(const trace::Event& event);

 private:
  // The latest argument of its kind that does not fit 32 bits.
  struct LargeArgument {
    std::int64_t value = 0;
    trace::Nanoseconds when = 0;

    bool was_truncated_to(std::int64_t recorded, const trace::Event& span) const;
  };

  void remember_large_arguments(const trace::Event& call);
  std::optional<TagOverflow> check_tag(const trace::Tag& tag, const trace::Event& span) const;

  LargeArgument offset_;
  LargeArgument count_;
};

}  // namespace dft::report
