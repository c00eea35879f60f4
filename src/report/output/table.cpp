#include "report/output/table.h"

#include <algorithm>
#include <utility>

namespace dft::report {
namespace {

std::size_t characters_in(const std::string& text) {
  return std::count_if(text.begin(), text.end(),
                       [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

Table::Table(std::string alignment, std::vector<std::string> heading)
    : alignment_(std::move(alignment)) {
  add(std::move(heading));
}

void Table::add(std::vector<std::string> cells) {
  cells.resize(alignment_.size());
  for (auto& cell : cells) cell = printable(cell);
  rows_.push_back(std::move(cells));
}

std::string Table::render(Style style) const {
  constexpr std::size_t widest = 60;  // One long cell does not widen all the other rows.
  std::vector<std::size_t> widths(alignment_.size());
  for (const auto& row : rows_) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::clamp(characters_in(row[column]), widths[column], widest);
    }
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(
          widths[column] - std::min(widths[column], characters_in(row[column])), ' ');
      line += "  " + (alignment_[column] == '<' ? row[column] + padding : padding + row[column]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += (&row == &rows_.front() ? style.paint(Colour::dim, line) : line) + "\n";
  }
  return text;
}

}  // namespace dft::report
