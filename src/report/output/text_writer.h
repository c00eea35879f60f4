// Collects the text report while its sections are written, and knows how much of each list to show.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/table.h"
#include "support/terminal.h"

namespace dft::report {

enum class Length { one_screen, every_row };

// All text passes through printable().
class TextWriter {
 public:
  TextWriter(Length length, Style style) : length_(length), style_(style) {}

  bool shows_every_row() const { return length_ == Length::every_row; }

  // How many of `all` rows to show, if one screen has room for `usual`.
  std::size_t rows_to_show(std::size_t usual, std::size_t all) const;

  void begin_section(std::string_view title, std::string_view subtitle = {});
  void add_line(std::string_view text);
  void add_remark(std::string_view text);

  // The heading of the section then says how many rows were left out.
  void add_table(const Table& table, std::size_t rows_left_out = 0);

  std::string finish() const;

 private:
  Length length_;
  Style style_;
  std::string text_;
  std::size_t end_of_heading_ = 0;
  bool has_left_out_rows_ = false;
};

// A table that is indented like the other lines of a section.
Table section_table(std::vector<Column> columns);

// These give "-" for 0.
std::string bytes_cell(std::uint64_t bytes);
std::string bandwidth_cell(double bytes_per_second);

// "1.25x"
std::string ratio_cell(double ratio);

}  // namespace dft::report
