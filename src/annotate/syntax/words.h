// Questions about the spelling of names.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace dft::annotate {

std::string to_lower(std::string_view text);
// "POSIX_GetFileSize" gives posix, get, file, size.
std::vector<std::string> split_name(std::string_view name);
bool name_has_word(std::string_view name, WordList words);

// Capitals, digits and underscores only, as macros are by convention.
bool looks_like_macro(std::string_view name);
bool is_builtin_type(std::string_view word);
// A keyword that takes parentheses and is no call: sizeof, decltype, __attribute__ and their like.
bool is_operator_word(std::string_view word);
bool is_class_key(std::string_view word);
// An assignment, an increment or a decrement.
bool changes_operand(std::string_view word);

}  // namespace dft::annotate
