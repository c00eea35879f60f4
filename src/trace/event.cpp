#include "trace/event.h"

#include <fmt/format.h>

#include <algorithm>

namespace dft::trace {

std::string Tag::to_string() const {
  if (kind == Kind::integer) return std::to_string(integer);
  if (kind == Kind::large_integer) return std::to_string(static_cast<std::uint64_t>(integer));
  return kind == Kind::real ? fmt::format("{}", real) : std::string(text);
}

std::string Event::spelled(std::string_view key) const {
  const Tag* found = tag(key);
  return found != nullptr ? found->to_string() : std::string();
}

std::uint64_t Event::total(std::string_view key) const {
  const auto positive = [](std::int64_t value) {
    return static_cast<std::uint64_t>(std::max<std::int64_t>(value, 0));
  };
  // An aggregated record has KEY_sum where the calls differed, and plain KEY where they were all
  // alike.
  if (phase == Phase::aggregated) {
    if (const auto sum = integer(std::string(key) + "_sum")) return positive(*sum);
  }
  // A folded record holds the sum already.
  return positive(integer(key).value_or(0)) * (folded ? 1 : calls);
}

}  // namespace dft::trace
