#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
char lowered(char c) { return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

}  // namespace

WordSet::WordSet(WordList words) : words_(words) {
  for (const std::string_view word : words) filter_.add(word);
}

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
  static const WordSet types{"void",   "char",     "short", "int",   "long", "float", "double",
                             "signed", "unsigned", "bool",  "_Bool", "auto", "const", "volatile"};
  return types.contains(word);
}

bool is_operator_word(std::string_view word) {
  // clang-format off
  static const WordSet operators{
      "sizeof", "alignof", "_Alignof", "offsetof", "defined",
      "decltype", "typeof", "__typeof__", "__typeof", "_Atomic",
      "__attribute__", "__attribute", "__declspec", "alignas", "_Alignas", "__launch_bounds__",
      "noexcept", "throw", "explicit", "requires", "static_assert", "_Static_assert",
      "asm", "__asm", "__asm__", "_Pragma", "__pragma"};
  // clang-format on
  return operators.contains(word);
}

bool changes_operand(std::string_view word) {
  const bool assigns = ends_with(word, "=") && !is_one_of(word, {"==", "!=", "<=", ">="});
  return assigns || word == "++" || word == "--";
}

}  // namespace dft::annotate
