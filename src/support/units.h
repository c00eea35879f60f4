// Times, sizes and shares: arithmetic that cannot fail on them, and their text to three figures.
#pragma once

#include <cstdint>
#include <string>

namespace dft {

// The nearest whole number that is not negative.
std::uint64_t rounded(double amount);

// 0 if the whole is 0.
double ratio_of(std::uint64_t part, std::uint64_t whole);

double per_second(std::uint64_t amount, std::uint64_t nanoseconds);

// "12.3 ms"
std::string duration_text(std::uint64_t nanoseconds);

// "4.00 MiB"
std::string bytes_text(std::uint64_t bytes);

// "1.20 GiB/s"
std::string bandwidth_text(double bytes_per_second);

// "12%", or "<1%" for a small share that is not 0.
std::string percent_text(double share);

// "2027-01-02 13:42:21", in local time.
std::string date_text(std::uint64_t nanoseconds_since_epoch);

}  // namespace dft
