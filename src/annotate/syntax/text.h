// A file's bytes, and their lines. Lines end in LF or CRLF, or in CR if the file has no LF at all.
// Lines and columns count from 1, and a function that takes an offset means the line around it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "annotate/syntax/token.h"

namespace dft::annotate {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

class Text {
 public:
  Text() = default;
  explicit Text(std::string bytes);

  std::string_view bytes() const { return bytes_; }
  std::string_view between(Offset begin, Offset end) const {
    return bytes().substr(begin, end - begin);
  }
  Offset size() const { return static_cast<Offset>(bytes_.size()); }
  // Past the byte order mark, if there is one.
  Offset start() const { return line_starts_.front(); }

  std::size_t line_count() const {
    return line_starts_.size() - (line_starts_.back() == size() ? 1 : 0);
  }
  std::size_t line_of(Offset offset) const;
  std::size_t column_of(Offset offset) const { return offset - line_begin(offset) + 1; }
  Offset begin_of_line(std::size_t line) const { return line_starts_[line - 1]; }
  Offset line_begin(Offset offset) const { return begin_of_line(line_of(offset)); }
  // Where the line break begins.
  Offset line_end(Offset offset) const;
  // Where the next line begins, or the file ends.
  Offset next_line(Offset offset) const;
  // The line break that the line ends with, or else the one before it.
  std::string_view line_break(Offset offset) const;

  std::string_view indentation(Offset offset) const;
  // Whether only blanks precede the offset on a line that does not continue the one before.
  bool starts_line(Offset offset) const;
  // Whether only blanks and whole comments follow the offset on its line.
  bool ends_line(Offset offset) const;

 private:
  std::string bytes_;
  char terminator_ = '\n';  // the last byte of a line break
  std::vector<Offset> line_starts_{0};
};

// Whether the byte is the first of a UTF-8 character.
inline bool starts_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80;
}
bool is_blank(std::string_view text);

}  // namespace dft::annotate
