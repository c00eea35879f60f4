#include "probe/base/words.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "support/diagnostic.h"

namespace dft::probe {

std::string between(std::string_view text, std::string_view open, std::string_view close) {
  const auto start = text.find(open);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + open.size());
  const auto end = close.empty() ? text.size() : text.find(close);
  return std::string(end == std::string_view::npos ? std::string_view() : text.substr(0, end));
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
    if (quote == 0 && contains(" \t\r\n", {&letter, 1})) {
      if (word) words.push_back(*word);
      word.reset();
      continue;
    }
    if (!word) word.emplace();
    const bool escapes =
        letter == '\\' && at + 1 < text.size() &&
        (quote == 0 || (quote == '"' && contains("\"\\$`", text.substr(at + 1, 1))));
    if (escapes) {
      *word += text[++at];
    } else if (quote == 0 && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else if (quote != 0 && letter == quote) {
      quote = 0;
    } else {
      *word += letter;
    }
  }
  if (quote != 0)
    throw InputError(DiagnosticId::usage, "a quote is left open in: " + std::string(text),
                     "close the quote");
  if (word) words.push_back(*word);
  return words;
}

}  // namespace dft::probe
