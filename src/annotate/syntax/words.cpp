#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
char lowered(char c) { return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

}  // namespace

std::string to_lower(std::string_view text) {
  std::string lower(text);
  std::transform(lower.begin(), lower.end(), lower.begin(), lowered);
  return lower;
}

std::vector<std::string> split_name(std::string_view name) {
  std::vector<std::string> words;
  char previous = '_';
  for (const char c : name) {
    if (is_upper(c) || is_lower(c)) {
      const bool continues = is_upper(previous) || (is_lower(previous) && is_lower(c));
      if (!continues) words.emplace_back();
      words.back() += lowered(c);
    }
    previous = c;
  }
  return words;
}

bool name_has_word(std::string_view name, WordList words) {
  const auto parts = split_name(name);
  return std::any_of(parts.begin(), parts.end(),
                     [words](const auto& part) { return is_one_of(part, words); });
}

bool looks_like_macro(std::string_view name) {
  return name.size() > 1 && std::none_of(name.begin(), name.end(), is_lower) &&
         std::any_of(name.begin(), name.end(), is_upper);
}

bool is_builtin_type(std::string_view word) {
  return is_one_of(word, {"void", "char", "short", "int", "long", "float", "double", "signed",
                          "unsigned", "bool", "_Bool", "auto", "const", "volatile"});
}

bool is_operator_word(std::string_view word) {
  return is_one_of(
      word, {"sizeof",   "__attribute__",    "__attribute", "__declspec",    "decltype",
             "typeof",   "__typeof__",       "__typeof",    "alignas",       "_Alignas",
             "alignof",  "_Alignof",         "noexcept",    "throw",         "asm",
             "__asm",    "__asm__",          "_Pragma",     "__pragma",      "_Atomic",
             "explicit", "requires",         "offsetof",    "static_assert", "_Static_assert",
             "defined",  "__launch_bounds__"});
}

bool changes_operand(std::string_view word) {
  return word == "++" || word == "--" ||
         (ends_with(word, "=") && !is_one_of(word, {"==", "!=", "<=", ">="}));
}

bool is_class_key(std::string_view word) {
  return is_one_of(word, {"struct", "class", "union", "enum"});
}

}  // namespace dft::annotate
