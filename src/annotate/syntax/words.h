// Questions about the spelling of names.
#pragma once

#include <algorithm>
#include <bitset>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace dft::annotate {

// A Bloom filter for names. Most names that are looked up are local variables, which no table
// holds. The filter turns those away by their length and their outer letters, before any hashing.
class NameFilter {
 public:
  void add(std::string_view name) { bits_[bit_of(name)] = true; }
  // True for each name that was added, and for a few others.
  bool may_hold(std::string_view name) const { return bits_[bit_of(name)]; }

 private:
  // Five bits tell the letters apart, and one more their case.
  static constexpr std::size_t lengths = 32;
  static constexpr std::size_t first_letters = 64;
  static constexpr std::size_t last_letters = 32;

  static std::size_t bit_of(std::string_view name) {
    if (name.empty()) return 0;
    const std::size_t first = static_cast<unsigned char>(name.front()) % first_letters;
    const std::size_t last = static_cast<unsigned char>(name.back()) % last_letters;
    return (name.size() % lengths * first_letters + first) * last_letters + last;
  }

  std::bitset<lengths * first_letters * last_letters> bits_;
};

// For a long list of words that is asked about often. is_one_of() serves for the others.
class WordSet {
 public:
  WordSet(WordList words);
  bool contains(std::string_view word) const {
    return filter_.may_hold(word) && std::find(words_.begin(), words_.end(), word) != words_.end();
  }

 private:
  std::vector<std::string_view> words_;
  NameFilter filter_;
};

std::string to_lower(std::string_view text);
// "POSIX_GetFileSize" gives posix, get, file, size.
std::vector<std::string> split_name(std::string_view name);
// Whether one of the parts that split_name() gives is among the words.
bool name_has_word(std::string_view name, WordList words);

// Capitals, digits and underscores only, as macros are by convention.
bool looks_like_macro(std::string_view name);
// A keyword that names or qualifies a type: int, unsigned, const and their like.
bool is_builtin_type(std::string_view word);
// A keyword that takes parentheses and is no call: sizeof, decltype, __attribute__ and their like.
bool is_operator_word(std::string_view word);
inline bool is_class_key(std::string_view word) {
  return is_one_of(word, {"struct", "class", "union", "enum"});
}
// An assignment, an increment or a decrement.
bool changes_operand(std::string_view word);

}  // namespace dft::annotate
