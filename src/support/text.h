// Questions about text, and numbers as people read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace dft {

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
inline bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }
inline bool ends_with(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

// "1,234,567"
std::string grouped(std::uint64_t number);

// "1 trace", "2 traces"; the plural adds an s unless it is given.
std::string counted(std::uint64_t number, std::string_view singular, std::string_view plural = {});

// The first few lines, and how many more there are.
std::vector<std::string> first_few(std::vector<std::string> lines);

}  // namespace dft
