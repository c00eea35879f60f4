// The names by which DFTracer shows in a program: that of its libraries, and the functions of its C
// interface that have no prefix, so that a program can define one by accident.
#pragma once

#include <string_view>

namespace dft::dftracer {

// The file name of each of DFTracer's own libraries starts with this.
inline constexpr const char* library_prefix = "libdftracer";

// Of all releases together. tests/probe/names.bats compares the list with each wheel's symbols.
inline constexpr std::string_view unprefixed_names[] = {
    "finalize",
    "finalize_region",
    "finalize_region_cleanup",
    "initialize_main",
    "initialize_no_bind",
    "initialize_region",
    "mark_used",
    "set_app_metadata_int",
    "set_app_metadata_string",
    "update_metadata_int",
    "update_metadata_int_type",
    "update_metadata_string",
    "update_metadata_string_type",
    "update_relation",
    "update_relation_entity",
};

constexpr bool is_unprefixed_name(std::string_view symbol) {
  // NOLINTNEXTLINE(readability-use-anyofallof): std::any_of is not constexpr in C++17.
  for (const std::string_view name : unprefixed_names) {
    if (name == symbol) return true;
  }
  return false;
}

// The kit's front header does not declare these two, so even a file that includes it may define
// them.
constexpr bool is_hidden_by_front_header(std::string_view symbol) {
  return symbol == "finalize" || symbol == "mark_used";
}

// The symbol by which that header finds DFTracer's library. As a string, it shows that a file was
// compiled with the front header.
inline constexpr std::string_view library_symbol = "_Z8get_timev";

}  // namespace dft::dftracer
