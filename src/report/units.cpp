#include "report/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <initializer_list>

namespace dft::report {
namespace {

std::string scaled(std::uint64_t amount, double step, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  if (amount < 1000) return fmt::format("{} {}", amount, *unit);
  auto value = static_cast<double>(amount);
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= step;
  return fmt::format("{:.{}f} {}", value, value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2, *unit);
}

}  // namespace

std::string duration_text(trace::Nanoseconds duration) {
  return duration == 0 ? "0" : scaled(duration, 1000, {"ns", "us", "ms", "s"});
}

std::string bytes_text(std::uint64_t bytes) {
  return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB"});
}

std::string bandwidth_text(double bytes_a_second) {
  return bytes_text(rounded(bytes_a_second)) + "/s";
}

std::string percent_text(double share) {
  return share > 0 && share < 0.005 ? "<1%" : fmt::format("{:.0f}%", 100 * share);
}

std::uint64_t rounded(double amount) {
  constexpr double largest = 1e19;  // It fits, which the sums from a damaged trace need not.
  return amount > 0 ? static_cast<std::uint64_t>(std::round(std::min(amount, largest))) : 0;
}

double ratio_of(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

std::string date_text(trace::Nanoseconds since_epoch) {
  const auto seconds = static_cast<std::time_t>(since_epoch / 1'000'000'000);
  std::tm local{};
  localtime_r(&seconds, &local);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T", &local)};
}

}  // namespace dft::report
