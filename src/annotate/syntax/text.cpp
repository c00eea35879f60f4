#include "annotate/syntax/text.h"

#include <algorithm>

#include "support/text.h"

namespace dft::annotate {
namespace {

constexpr std::string_view blanks = " \t\f\v";

std::string_view without_trailing_blanks(std::string_view text) {
  while (!text.empty() && std::find(blanks.begin(), blanks.end(), text.back()) != blanks.end()) {
    text.remove_suffix(1);
  }
  return text;
}

}  // namespace

bool is_blank(std::string_view text) {
  return text.find_first_not_of(blanks) == std::string_view::npos;
}

Text::Text(std::string bytes) : bytes_(std::move(bytes)) {
  const std::string_view text = bytes_;
  constexpr std::size_t short_line = 24;
  line_starts_.reserve(text.size() / short_line);
  if (starts_with(text, byte_order_mark)) line_starts_.front() = byte_order_mark.size();
  terminator_ = contains(text, "\n") ? '\n' : '\r';
  for (std::size_t at = text.find(terminator_); at != std::string_view::npos;
       at = text.find(terminator_, at + 1)) {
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
  const auto break_at = [this](Offset at) { return between(line_end(at), next_line(at)); };
  std::string_view found = break_at(offset);
  if (found.empty() && line_begin(offset) > start()) found = break_at(line_begin(offset) - 1);
  return found.empty() ? "\n" : found;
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
  const Offset end = line_end(offset);
  std::string_view rest = without_trailing_blanks(between(std::min(offset, end), end));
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
