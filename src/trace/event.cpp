#include "trace/event.h"

#include <fmt/format.h>

#include <algorithm>

namespace dft::trace {
namespace {

std::uint64_t at_least_zero(std::int64_t value) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(value, 0));
}

}  // namespace

std::string Tag::to_string() const {
  if (kind == Kind::integer) return std::to_string(integer);
  if (kind == Kind::large_integer) return std::to_string(static_cast<std::uint64_t>(integer));
  if (kind == Kind::real) return fmt::format("{}", real);
  return std::string(text);
}

std::string Event::as_text(std::string_view key) const {
  const Tag* found = tag(key);
  return found != nullptr ? found->to_string() : std::string();
}

std::uint64_t Event::total(std::string_view key) const {
  // An aggregated record has KEY_sum if its calls differed, and plain KEY if they were all alike.
  if (phase == Phase::aggregated) {
    if (const auto sum = integer(std::string(key) + "_sum")) return at_least_zero(*sum);
  }
  const std::uint64_t value = at_least_zero(integer(key).value_or(0));
  // A folded record holds the sum already.
  return folded ? value : value * calls;
}

}  // namespace dft::trace
