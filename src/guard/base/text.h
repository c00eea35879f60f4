// Text without allocation or exceptions: the guard has no C++ run time, and runs inside signal
// handlers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace dft::guard {

// These replace string_view::substr, which throws.
constexpr std::string_view before(std::string_view text, std::size_t end) {
  return {text.data(), std::min(end, text.size())};
}
constexpr std::string_view from(std::string_view text, std::size_t begin) {
  text.remove_prefix(std::min(begin, text.size()));
  return text;
}

constexpr bool starts_with(std::string_view text, std::string_view start) {
  return before(text, start.size()) == start;
}
constexpr bool ends_with(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && from(text, text.size() - end.size()) == end;
}
constexpr std::string_view without_end(std::string_view text, std::string_view end) {
  return ends_with(text, end) ? before(text, text.size() - end.size()) : text;
}
constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
constexpr std::string_view file_name(std::string_view path) {
  return from(path, path.rfind('/') + 1);
}

// Removes the first item of a list such as "a:b:c", and returns it.
constexpr std::string_view take_item(std::string_view& list, char separator) {
  const std::string_view item = before(list, list.find(separator));
  list = from(list, item.size() + 1);
  return item;
}

// Nothing unless the whole text is a decimal number.
std::optional<std::int64_t> parse_number(std::string_view text);

// FNV-1a.
std::uint64_t hash_of(std::string_view text, std::uint64_t seed = 0);

// Appends to a buffer that someone else owns. What does not fit is dropped, and a NUL always fits.
class Text {
 public:
  constexpr Text(char* buffer, std::size_t capacity) : data_(buffer), limit_(capacity - 1) {}
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;

  std::string_view view() const { return {data_, size_}; }
  std::size_t size() const { return size_; }
  std::size_t room() const { return limit_ - size_; }
  const char* c_str() {
    data_[size_] = '\0';
    return data_;
  }

  void truncate(std::size_t size) { size_ = std::min(size, size_); }
  void clear() { size_ = 0; }
  void erase(std::size_t begin, std::size_t end);
  void move_to_front(std::size_t begin) { std::rotate(data_, data_ + begin, data_ + size_); }

  // Lets `fill(buffer, room)` write at the end, as readlink does. It returns a length, or a
  // negative number.
  template <typename Fill>
  bool add_from(Fill fill) {
    const long length = fill(data_ + size_, room());
    if (length > 0) size_ += length;
    return length >= 0;
  }

  Text& add(std::string_view text) {
    const std::size_t length = std::min(text.size(), room());
    if (length != 0) std::memcpy(data_ + size_, text.data(), length);
    size_ += length;
    return *this;
  }
  Text& add_number(std::int64_t number);
  Text& add_hash(std::uint64_t hash);  // Sixteen hexadecimal digits.

  // Adds a JSON string, with its quotes. A byte that is not UTF-8 is read as Latin-1. The string is
  // cut short if it would leave less than `reserve` bytes free.
  Text& add_quoted(std::string_view text, std::size_t reserve = 0);

 private:
  char* data_;
  std::size_t limit_;
  std::size_t size_ = 0;
};

template <std::size_t capacity>
class FixedText : public Text {
 public:
  FixedText() : Text(storage_, capacity) {}

 private:
  char storage_[capacity];
};

// A short text that is joined from constants at compile time.
class ConstantText {
 public:
  constexpr ConstantText(std::initializer_list<std::string_view> parts) {
    for (const std::string_view part : parts) {
      for (const char letter : part) letters_[size_++] = letter;
    }
    letters_[size_] = '\0';  // A text that is too long does not compile.
  }

  constexpr std::string_view view() const { return {letters_, size_}; }
  constexpr const char* c_str() const { return letters_; }

 private:
  char letters_[32] = {};
  std::size_t size_ = 0;
};

}  // namespace dft::guard
