#include "report/output/screen.h"

#include <fmt/format.h>

#include "report/units.h"
#include "support/text.h"

namespace dft::report {

void Screen::section(std::string_view title, std::string_view gist) {
  text_ += fmt::format("\n{}{}{}\n", style_.paint(Colour::bold, title), gist.empty() ? "" : ": ",
                       printable(gist));
  end_of_heading_ = text_.size() - 1;
}

void Screen::line(std::string_view text) { text_ += "  " + printable(text) + "\n"; }

void Screen::remark(std::string_view text) {
  text_ += "  " + style_.paint(Colour::dim, printable(text)) + "\n";
}

void Screen::table(const Table& table, std::size_t rows_left_out) {
  text_ += table.render(style_);
  if (rows_left_out == 0) return;
  text_.insert(end_of_heading_,
               style_.paint(Colour::dim, " (" + counted(rows_left_out, "more row") + ")"));
  shortened_ = true;
}

std::string Screen::finish() const {
  if (!shortened_) return text_;
  return text_ + "\n" +
         style_.paint(Colour::dim, "--all shows every row; dftracer_view queries events") + "\n";
}

std::string bytes_cell(std::uint64_t bytes) { return bytes == 0 ? "-" : bytes_text(bytes); }

}  // namespace dft::report
