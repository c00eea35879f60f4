// Aligned columns for a terminal.
#pragma once

#include <string>
#include <vector>

#include "support/terminal.h"

namespace dft::report {

class Table {
 public:
  // `alignment` has '<' or '>' for each column.
  Table(std::string alignment, std::vector<std::string> heading);

  void add(std::vector<std::string> cells);

  // Every cell passes through printable().
  std::string render(Style style) const;

 private:
  std::string alignment_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace dft::report
