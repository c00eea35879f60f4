#include "probe/base/words.h"

#include <fmt/ranges.h>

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

std::string after(std::string_view text, std::string_view marker) {
  const auto start = text.find(marker);
  if (start == std::string_view::npos) return {};
  return std::string(text.substr(start + marker.size()));
}

std::string between(std::string_view text, std::string_view open, std::string_view close) {
  const auto start = text.find(open);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + open.size());
  const auto end = text.find(close);
  if (end == std::string_view::npos) return {};
  return std::string(text.substr(0, end));
}

std::string first_line(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

Words split(std::string_view text, char separator) {
  Words pieces;
  for (std::size_t start = 0; start < text.size();) {
    const auto end = std::min(text.find(separator, start), text.size());
    if (end > start) pieces.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::string join(const Words& words, std::string_view separator) {
  return fmt::to_string(fmt::join(words, separator));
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
