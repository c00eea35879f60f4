// Aligned columns for a terminal. Every command prints its tables through this one renderer.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/terminal.h"

namespace dft {

// A column is as wide as its widest cell, within its limits. A cell that is wider than the upper
// limit is shown whole, and pushes the rest of its own row to the right.
struct Column {
  enum class Alignment { left, right };

  static Column left(std::string heading = {}) { return {Alignment::left, std::move(heading)}; }
  static Column right(std::string heading = {}) { return {Alignment::right, std::move(heading)}; }

  Column at_most(std::size_t width) const { return {alignment, heading, 0, width}; }
  Column exactly(std::size_t width) const { return {alignment, heading, width, width}; }

  Alignment alignment = Alignment::left;
  std::string heading;
  std::size_t min_width = 0;
  std::size_t max_width = 60;
};

// Plain text converts to a cell, so that a row reads as a list of strings.
struct Cell {
  Cell(const char* plain = "") : text(plain) {}
  Cell(std::string plain) : text(std::move(plain)) {}
  Cell(Colour with, std::string plain) : text(std::move(plain)), colour(with) {}

  std::string text;
  std::optional<Colour> colour;
};

// Columns are two spaces apart, and no line ends in a space. If any column has a heading, the
// table opens with a dim line of headings.
class Table {
 public:
  explicit Table(std::vector<Column> columns, std::size_t indent = 0);

  // A row with too few cells is filled with empty ones, and cells beyond the last column are
  // dropped. Each cell passes through printable().
  void add_row(std::vector<Cell> cells);

  std::string render(Style style = {}) const;

 private:
  using Row = std::vector<Cell>;

  Row fitted(Row row);
  std::string line_of(const Row& row, Style style) const;

  std::vector<Column> columns_;
  std::size_t indent_;
  std::vector<std::size_t> widths_;
  Row headings_;
  std::vector<Row> rows_;
};

}  // namespace dft
