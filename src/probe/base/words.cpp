#include "probe/base/words.h"

#include <algorithm>
#include <optional>

#include "support/diagnostic.h"

namespace dft::probe {
namespace {

bool is_blank(char letter) { return contains(" \t\r\n", {&letter, 1}); }

// Whether a backslash takes the meaning from `letter`. `quote` is the open quote, or 0.
bool can_be_escaped(char letter, char quote) {
  if (quote == '"') return contains("\"\\$`", {&letter, 1});
  return quote == 0;
}

}  // namespace

bool has_word(const Words& words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

void add_once(Words& words, const std::string& word) {
  if (!has_word(words, word)) words.push_back(word);
}

Words split_command(std::string_view text) {
  Words words;
  std::optional<std::string> word;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote == 0 && is_blank(letter)) {
      if (word) words.push_back(*word);
      word.reset();
      continue;
    }
    if (!word) word.emplace();
    if (letter == '\\' && at + 1 < text.size() && can_be_escaped(text[at + 1], quote)) {
      *word += text[++at];
    } else if (quote == 0 && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else if (quote != 0 && letter == quote) {
      quote = 0;
    } else {
      *word += letter;
    }
  }
  if (quote != 0) {
    throw InputError(DiagnosticId::usage, "a quote is left open in: " + std::string(text),
                     "close the quote");
  }
  if (word) words.push_back(*word);
  return words;
}

}  // namespace dft::probe
