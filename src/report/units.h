// Quantities to three figures, in the unit that suits them.
#pragma once

#include <cstdint>
#include <string>

#include "trace/event.h"

namespace dft::report {

std::string duration_text(trace::Nanoseconds duration);  // "12.3 ms"
std::string bytes_text(std::uint64_t bytes);             // "4.00 MiB"
std::string bandwidth_text(double bytes_a_second);       // "1.20 GiB/s"
std::string percent_text(double share);  // "12%", or "<1%" for a share that is not 0.
std::string date_text(trace::Nanoseconds since_epoch);  // "2027-01-02 13:42:21", in local time.

// The nearest whole number that is not negative.
std::uint64_t rounded(double amount);

// 0 if the whole is.
double ratio_of(std::uint64_t part, std::uint64_t whole);

}  // namespace dft::report
