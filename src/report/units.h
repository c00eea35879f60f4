// Quantities to three figures, in the unit that suits them.
#pragma once

#include <cstdint>
#include <string>

#include "trace/event.h"

namespace dft::report {

std::string duration_text(trace::Nanoseconds duration);  // "12.3 ms"
std::string bytes_text(std::uint64_t bytes);             // "4.00 MiB"
std::string date_text(trace::Nanoseconds since_epoch);   // "2027-01-02 13:42:21", in local time.

}  // namespace dft::report
