// A record's tags, kept as JSON members, each after a comma: `,"fd":3,"mode":"r"`.
#pragma once

#include <cstdint>
#include <string_view>

#include "dftracer/format.h"
#include "guard/base/text.h"

namespace dft::guard {

namespace category = dftracer::category;
namespace ending = dftracer::ending;
namespace fact = dftracer::fact;
namespace tag = dftracer::tag;

// For the guard's own tags, whose keys need no escaping.
void add_tag(Text& tags, std::string_view key, std::int64_t value);
void add_tag(Text& tags, std::string_view key, std::string_view value);
void add_hash_tag(Text& tags, std::string_view key, std::uint64_t hash);

// The same at compile time: a tag up to its value, and a tag whose value is a text.
constexpr ConstantText start_of_tag(std::string_view key) { return {",\"", key, "\":"}; }
constexpr ConstantText constant_tag(std::string_view key, std::string_view value) {
  return {start_of_tag(key).view(), "\"", value, "\""};
}

// The whole tag that begins with `start`, such as `,"comp":`; empty if there is none.
std::string_view find_tag(std::string_view tags, std::string_view start);

// Each copies a tag that the program chose, in place of any with the same key.
void add_user_tag(Text& tags, std::string_view key, std::int64_t value);
void add_user_tag(Text& tags, std::string_view key, std::string_view value);

}  // namespace dft::guard
