#include "support/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

namespace dft {

std::optional<std::uint32_t> whole_number(std::string_view text) {
  std::int32_t number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || rest != text.data() + text.size() || number < 0) return std::nullopt;
  return number;
}

std::string after(std::string_view text, std::string_view marker) {
  const auto start = text.find(marker);
  if (start == std::string_view::npos) return {};
  return std::string(text.substr(start + marker.size()));
}

std::string between(std::string_view text, std::string_view open, std::string_view close) {
  const auto start = text.find(open);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + open.size());
  const auto end = text.find(close);
  if (end == std::string_view::npos) return {};
  return std::string(text.substr(0, end));
}

std::string first_line(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start < text.size();) {
    const auto end = std::min(text.find(separator, start), text.size());
    if (end > start) pieces.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  return fmt::to_string(fmt::join(words, separator));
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
