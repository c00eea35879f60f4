// The text report while it is being written, and its sections.
#pragma once

#include <string>
#include <string_view>

#include "report/report.h"
#include "support/table.h"
#include "support/terminal.h"

namespace dft::report {

class Screen {
 public:
  static constexpr std::size_t indent = 2;

  Screen(bool everything, Style style) : everything_(everything), style_(style) {}

  bool shows_everything() const { return everything_; }

  // How many of `all` rows to show, where one screen has room for `usual`.
  std::size_t rows(std::size_t usual, std::size_t all) const {
    return everything_ ? all : std::min(usual, all);
  }

  // All text passes through printable().
  void section(std::string_view title, std::string_view gist = {});
  void line(std::string_view text);
  void remark(std::string_view text);

  // The section's heading says how many rows were left out.
  void table(const Table& table, std::size_t rows_left_out = 0);

  std::string finish() const;

 private:
  bool everything_;
  Style style_;
  std::string text_;
  std::size_t end_of_heading_ = 0;
  bool shortened_ = false;
};

std::string bytes_cell(std::uint64_t bytes);

// The sections about I/O, in text_io.cpp. Each writes nothing if it has nothing to say.
void write_findings(const Report& report, Screen& screen);
void write_files(const Report& report, Screen& screen);
void write_request_sizes(const Report& report, Screen& screen);
void write_phases(const Report& report, Screen& screen);
void write_comparison(const Report& report, const Comparison& comparison, Screen& screen);

}  // namespace dft::report
