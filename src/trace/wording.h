// Numbers as people read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace dft::trace {

// "1,234,567"
std::string grouped(std::uint64_t number);

// "1 trace", "2 traces"; the plural adds an s unless it is given.
std::string counted(std::uint64_t number, std::string_view singular, std::string_view plural = {});

// The first few lines, and how many more there are.
std::vector<std::string> first_few(std::vector<std::string> lines);

}  // namespace dft::trace
