#include "support/text.h"

#include <fmt/format.h>

#include <charconv>

namespace dft {

std::optional<std::uint32_t> whole_number(std::string_view text) {
  std::int32_t number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || rest != text.data() + text.size() || number < 0) return std::nullopt;
  return number;
}

std::string grouped(std::uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string counted(std::uint64_t number, std::string_view singular, std::string_view plural) {
  if (number == 1) return fmt::format("1 {}", singular);
  if (plural.empty()) return fmt::format("{} {}s", grouped(number), singular);
  return fmt::format("{} {}", grouped(number), plural);
}

std::vector<std::string> first_few(std::vector<std::string> lines) {
  constexpr std::size_t few = 5;
  const std::size_t all = lines.size();
  if (all <= few + 1) return lines;
  lines.resize(few);
  lines.push_back(fmt::format("and {} more", grouped(all - few)));
  return lines;
}

}  // namespace dft
