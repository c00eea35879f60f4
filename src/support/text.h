// Small helpers for text: searching and splitting it, and writing numbers and lists as people
// read them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dft {

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
inline bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}
inline bool ends_with(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

// Most words of one length differ in their first letter, which spares a call to memcmp.
inline bool same_word(std::string_view left, std::string_view right) {
  return left.size() == right.size() && (left.empty() || left.front() == right.front()) &&
         left == right;
}

using WordList = std::initializer_list<std::string_view>;

inline bool is_one_of(std::string_view word, WordList words) {
  for (const std::string_view each : words) {
    if (same_word(word, each)) return true;
  }
  return false;
}

inline bool starts_with_any(std::string_view text, WordList prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (starts_with(text, prefix)) return true;
  }
  return false;
}

// What follows the last slash.
inline std::string file_name(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

// Returns what follows the first `marker`, or nothing if the text has none.
std::string after(std::string_view text, std::string_view marker);

// Returns what stands between the first `open` and the next `close`, or nothing if one is absent.
std::string between(std::string_view text, std::string_view open, std::string_view close);

std::string first_line(std::string_view text);

// Empty pieces are dropped.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& words, std::string_view separator);

// Gives nothing unless all of the text is decimal digits, and the number fits an int.
std::optional<std::uint32_t> whole_number(std::string_view text);

template <typename Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

// "1,234,567"
std::string grouped(std::uint64_t number);

// "1 trace", "2 traces". The plural adds an s unless it is given.
std::string counted(std::uint64_t number, std::string_view singular, std::string_view plural = {});

// The first five lines, and a last one that says how many more there are. Six lines stay whole.
std::vector<std::string> first_few(std::vector<std::string> lines);

}  // namespace dft
