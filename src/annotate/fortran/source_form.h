// Splits Fortran source into statements, in free and in fixed form.
//
// It joins continued lines and drops comments and preprocessor lines, so it sees every #if arm at
// once. Only an #include is kept, as the statement `include "name"`. Blanks always separate words,
// although fixed form would allow `sub routine`.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace dft::annotate::fortran {

// The one word of the statement that stands for `!$omp declare target` or `!$acc routine`.
constexpr std::string_view offload_directive = "!offload";

// The position of a word in a statement.
using WordIndex = std::size_t;

struct SourceStatement {
  std::size_t line = 0;
  std::string label;
  // Names in lower case, numbers, strings with their quotes, `::`, `==`, `=>`, and single
  // punctuation marks.
  std::vector<std::string> words;
  // Its file, among those of an ExpandedSource (see includes.h).
  std::size_t file = 0;

  // Any index is valid, and past the end the word is empty.
  std::string_view operator[](WordIndex at) const {
    return at < words.size() ? std::string_view(words[at]) : std::string_view();
  }
  WordIndex size() const { return words.size(); }
  bool is_name(WordIndex at) const;
  // The next word, or the one after the group that a bracket at `at` opens.
  WordIndex after(WordIndex at) const;
  // The first such word from `first` on that is outside brackets; size() if there is none.
  WordIndex find(std::string_view word, WordIndex first = 0) const;
  bool has(std::string_view word) const { return find(word) < size(); }
};

bool is_fortran_name(const std::filesystem::path& path);

// The text decides the form. Where it fits both, the file's extension does.
std::vector<SourceStatement> statements_of(std::string_view text,
                                           const std::filesystem::path& path);

}  // namespace dft::annotate::fortran
