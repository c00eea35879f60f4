// DFTracer's tags are 32-bit ints, so an offset or size of 2 GiB or more is recorded wrong.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "trace/event.h"

namespace dft::report {

struct Wrap {
  std::string_view key;
  std::int64_t recorded;
  std::optional<std::int64_t> actual;  // What the I/O call beneath it was given.
};

// Watches the events of one thread, in order.
class WrapWatch {
 public:
  std::optional<Wrap> see(const trace::Event& event);

 private:
  struct Large {
    std::int64_t value = 0;
    trace::Nanoseconds when = 0;
  };
  Large offset_;
  Large count_;
};

}  // namespace dft::report
