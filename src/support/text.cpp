#include "support/text.h"

#include <fmt/format.h>

namespace dft {

std::string grouped(std::uint64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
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
