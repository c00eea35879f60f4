#include "guard/base/text.h"

#include <charconv>

namespace dft::guard {
namespace {

constexpr char hex_digits[] = "0123456789abcdef";

// The length of the well-formed UTF-8 sequence of two or more bytes that starts the text, or 0.
std::size_t utf8_length(std::string_view text) {
  const auto byte = [text](std::size_t index) { return static_cast<unsigned char>(text[index]); };
  const unsigned lead = byte(0);
  if (lead < 0xc2 || lead > 0xf4) return 0;
  std::size_t length = 2;
  if (lead >= 0xe0) length = 3;
  if (lead >= 0xf0) length = 4;
  if (text.size() < length) return 0;
  std::uint32_t point = lead & (0x7fU >> length);
  for (std::size_t index = 1; index < length; ++index) {
    if ((byte(index) & 0xc0) != 0x80) return 0;
    point = point << 6 | (byte(index) & 0x3f);
  }
  const bool is_overlong = (length == 3 && point < 0x800) || (length == 4 && point < 0x10000);
  const bool is_surrogate = point >= 0xd800 && point <= 0xdfff;
  return is_overlong || is_surrogate || point > 0x10ffff ? 0 : length;
}

}  // namespace

std::optional<std::int64_t> parse_number(std::string_view text) {
  std::int64_t number = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return number;
}

std::uint64_t hash_of(std::string_view text, std::uint64_t seed) {
  std::uint64_t hash = 0xcbf29ce484222325 ^ seed;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

void Text::erase(std::size_t begin, std::size_t end) {
  std::memmove(data_ + begin, data_ + end, size_ - end);
  size_ -= end - begin;
}

Text& Text::add_number(std::int64_t number) {
  const auto result = std::to_chars(data_ + size_, data_ + limit_, number);
  if (result.ec == std::errc()) size_ = result.ptr - data_;
  return *this;
}

Text& Text::add_hash(std::uint64_t hash) {
  char digits[16];
  for (int index = 15; index >= 0; --index, hash >>= 4) digits[index] = hex_digits[hash & 15];
  return add({digits, sizeof digits});
}

Text& Text::add_quoted(std::string_view text, std::size_t reserve) {
  constexpr std::size_t longest_escape = 6;
  add("\"");
  while (!text.empty() && room() > reserve + longest_escape) {
    const auto byte = static_cast<unsigned char>(text.front());
    std::size_t taken = 1;
    if (byte == '"' || byte == '\\') {
      data_[size_++] = '\\';
      data_[size_++] = text.front();
    } else if (byte >= 0x20 && byte < 0x80) {
      data_[size_++] = text.front();
    } else if (const std::size_t length = utf8_length(text)) {
      add(before(text, length));
      taken = length;
    } else {
      const char escape[longest_escape] = {
          '\\', 'u', '0', '0', hex_digits[byte >> 4], hex_digits[byte & 15]};
      add({escape, sizeof escape});
    }
    text.remove_prefix(taken);
  }
  return add("\"");
}

}  // namespace dft::guard
