#include "annotate/syntax/text.h"

#include <algorithm>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

constexpr std::string_view blanks = " \t\f\v";

std::string_view without_trailing_blanks(std::string_view text) {
  while (!text.empty() && std::find(blanks.begin(), blanks.end(), text.back()) != blanks.end())
    text.remove_suffix(1);
  return text;
}

}  // namespace

bool is_blank(std::string_view text) {
  return text.find_first_not_of(blanks) == std::string_view::npos;
}

Text::Text(std::string bytes) : bytes_(std::move(bytes)) {
  if (starts_with(bytes_, "\xEF\xBB\xBF")) line_starts_.front() = 3;
  terminator_ = contains(bytes_, "\n") ? '\n' : '\r';
  for (auto at = bytes_.find(terminator_); at != std::string::npos;
       at = bytes_.find(terminator_, at + 1)) {
    line_starts_.push_back(static_cast<Offset>(at + 1));
  }
}

std::size_t Text::line_of(Offset offset) const {
  return std::upper_bound(line_starts_.begin() + 1, line_starts_.end(), offset) -
         line_starts_.begin();
}

Offset Text::next_line(Offset offset) const {
  const std::size_t line = line_of(offset);
  return line < line_starts_.size() ? line_starts_[line] : size();
}

Offset Text::line_end(Offset offset) const {
  Offset end = next_line(offset);
  const Offset begin = line_begin(offset);
  if (end > begin && bytes_[end - 1] == '\n') --end;
  if (end > begin && bytes_[end - 1] == '\r') --end;
  return end;
}

std::string_view Text::line_break(Offset offset) const {
  if (line_end(offset) == next_line(offset) && line_begin(offset) > start())
    offset = line_begin(offset) - 1;
  return line_end(offset) == next_line(offset) ? "\n"
                                               : between(line_end(offset), next_line(offset));
}

std::string_view Text::indentation(Offset offset) const {
  const std::string_view line = between(line_begin(offset), line_end(offset));
  return line.substr(0, line.find_first_not_of(" \t"));
}

bool Text::starts_line(Offset offset) const {
  std::string_view before = without_trailing_blanks(between(start(), offset));
  if (before.empty()) return true;
  if (before.back() != terminator_) return false;
  before.remove_suffix(ends_with(before, "\r\n") ? 2 : 1);
  return !ends_with(without_trailing_blanks(before), "\\");
}

bool Text::ends_line(Offset offset) const {
  std::string_view rest =
      without_trailing_blanks(between(std::min(offset, line_end(offset)), line_end(offset)));
  // To a compiler, a stray CR ends the line, and with it a comment.
  if (ends_with(rest, "\\") || contains(rest, "\r")) return false;
  while (!rest.empty()) {
    rest.remove_prefix(rest.find_first_not_of(blanks));
    if (starts_with(rest, "//")) return true;
    if (!starts_with(rest, "/*")) return false;
    const std::size_t close = rest.find("*/", 2);
    if (close == std::string_view::npos) return false;
    rest.remove_prefix(close + 2);
  }
  return true;
}

}  // namespace dft::annotate
