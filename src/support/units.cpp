#include "support/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <initializer_list>

namespace dft {
namespace {

constexpr std::uint64_t nanoseconds_in_a_second = 1'000'000'000;

// The bounds are those at which a value rounds up to one more digit.
int decimals_for_three_figures(double value) {
  if (value >= 99.95) return 0;
  return value >= 9.995 ? 1 : 2;
}

// Each unit is `step` times the one before it.
std::string in_best_unit(std::uint64_t amount, double step,
                         std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  if (amount < 1000) return fmt::format("{} {}", amount, *unit);
  auto value = static_cast<double>(amount);
  while (value >= 999.5 && unit + 1 != units.end()) {
    value /= step;
    ++unit;
  }
  return fmt::format("{:.{}f} {}", value, decimals_for_three_figures(value), *unit);
}

}  // namespace

std::uint64_t rounded(double amount) {
  // The sums from a damaged trace need not fit the result.
  constexpr double largest = 1e19;
  return amount > 0 ? static_cast<std::uint64_t>(std::round(std::min(amount, largest))) : 0;
}

double ratio_of(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

double per_second(std::uint64_t amount, std::uint64_t nanoseconds) {
  return nanoseconds_in_a_second * ratio_of(amount, nanoseconds);
}

std::string duration_text(std::uint64_t nanoseconds) {
  return nanoseconds == 0 ? "0" : in_best_unit(nanoseconds, 1000, {"ns", "us", "ms", "s"});
}

std::string bytes_text(std::uint64_t bytes) {
  return in_best_unit(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB"});
}

std::string bandwidth_text(double bytes_per_second) {
  return bytes_text(rounded(bytes_per_second)) + "/s";
}

std::string percent_text(double share) {
  return share > 0 && share < 0.005 ? "<1%" : fmt::format("{:.0f}%", 100 * share);
}

std::string date_text(std::uint64_t nanoseconds_since_epoch) {
  const auto seconds = static_cast<std::time_t>(nanoseconds_since_epoch / nanoseconds_in_a_second);
  std::tm local{};
  localtime_r(&seconds, &local);
  std::array<char, 32> text{};
  const std::size_t length = std::strftime(text.data(), text.size(), "%F %T", &local);
  return {text.data(), length};
}

}  // namespace dft
