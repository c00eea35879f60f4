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
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string counted(std::uint64_t number, std::string_view singular, std::string_view plural) {
  if (number != 1 && !plural.empty()) return fmt::format("{} {}", grouped(number), plural);
  return fmt::format("{} {}{}", grouped(number), singular, number == 1 ? "" : "s");
}

std::vector<std::string> first_few(std::vector<std::string> lines) {
  constexpr std::size_t few = 5;
  if (const std::size_t all = lines.size(); all > few + 1) {
    lines.resize(few);
    lines.push_back(fmt::format("and {} more", grouped(all - few)));
  }
  return lines;
}

}  // namespace dft
