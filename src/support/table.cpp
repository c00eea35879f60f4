#include "support/table.h"

#include <algorithm>

namespace dft {
namespace {

constexpr std::size_t column_gap = 2;

// In UTF-8, every byte but those of the form 10xxxxxx starts a character.
std::size_t characters_in(const std::string& text) {
  return std::count_if(text.begin(), text.end(),
                       [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

Table::Table(std::vector<Column> columns, std::size_t indent)
    : columns_(std::move(columns)), indent_(indent) {
  Row headings;
  bool has_heading = false;
  for (const Column& column : columns_) {
    widths_.push_back(column.min_width);
    headings.emplace_back(column.heading);
    if (!column.heading.empty()) has_heading = true;
  }
  if (has_heading) headings_ = fitted(std::move(headings));
}

void Table::add_row(std::vector<Cell> cells) { rows_.push_back(fitted(std::move(cells))); }

// Gives the row one printable cell for each column, and widens the columns to hold them.
Table::Row Table::fitted(Row row) {
  row.resize(columns_.size());
  for (std::size_t column = 0; column < row.size(); ++column) {
    row[column].text = printable(row[column].text);
    widths_[column] =
        std::clamp(characters_in(row[column].text), widths_[column], columns_[column].max_width);
  }
  return row;
}

std::string Table::line_of(const Row& row, Style style) const {
  std::string line(indent_, ' ');
  for (std::size_t column = 0; column < row.size(); ++column) {
    const Cell& cell = row[column];
    const std::size_t length = characters_in(cell.text);
    const std::size_t padding = std::max(widths_[column], length) - length;
    const bool pads_before = columns_[column].alignment == Column::Alignment::right;
    if (pads_before) line.append(padding, ' ');
    line += cell.colour ? style.paint(*cell.colour, cell.text) : cell.text;
    if (!pads_before) line.append(padding, ' ');
    line.append(column_gap, ' ');
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line;
}

std::string Table::render(Style style) const {
  std::string text;
  if (!headings_.empty()) text += style.paint(Colour::dim, line_of(headings_, style)) + "\n";
  for (const Row& row : rows_) text += line_of(row, style) + "\n";
  return text;
}

}  // namespace dft
