#include "report/output/text_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"
#include "support/units.h"

namespace dft::report {
namespace {

constexpr std::string_view section_indent = "  ";

}  // namespace

std::size_t TextWriter::rows_to_show(std::size_t usual, std::size_t all) const {
  return shows_every_row() ? all : std::min(usual, all);
}

void TextWriter::begin_section(std::string_view title, std::string_view subtitle) {
  text_ += "\n" + style_.paint(Colour::bold, title);
  if (!subtitle.empty()) text_ += ": " + printable(subtitle);
  end_of_heading_ = text_.size();
  text_ += "\n";
}

void TextWriter::add_line(std::string_view text) {
  text_ += fmt::format("{}{}\n", section_indent, printable(text));
}

void TextWriter::add_remark(std::string_view text) {
  text_ += fmt::format("{}{}\n", section_indent, style_.paint(Colour::dim, printable(text)));
}

void TextWriter::add_table(const Table& table, std::size_t rows_left_out) {
  text_ += table.render(style_);
  if (rows_left_out == 0) return;
  const std::string count = " (" + counted(rows_left_out, "more row") + ")";
  text_.insert(end_of_heading_, style_.paint(Colour::dim, count));
  has_left_out_rows_ = true;
}

std::string TextWriter::finish() const {
  if (!has_left_out_rows_) return text_;
  constexpr std::string_view hint = "--all shows every row; dftracer_view queries events";
  return fmt::format("{}\n{}\n", text_, style_.paint(Colour::dim, hint));
}

Table section_table(std::vector<Column> columns) {
  return Table(std::move(columns), section_indent.size());
}

std::string bytes_cell(std::uint64_t bytes) { return bytes == 0 ? "-" : bytes_text(bytes); }

std::string bandwidth_cell(double bytes_per_second) {
  return bytes_per_second > 0 ? bandwidth_text(bytes_per_second) : "-";
}

std::string ratio_cell(double ratio) { return fmt::format("{:.2f}x", ratio); }

}  // namespace dft::report
