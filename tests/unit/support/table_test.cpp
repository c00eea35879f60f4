#include "support/table.h"

#include <gtest/gtest.h>

namespace dft {
namespace {

TEST(Table, AlignsCellsUnderTheirHeadings) {
  Table table({Column::right("calls"), Column::left("name"), Column::left()}, 2);
  table.add_row({"7", "déjà vu", "x"});
  table.add_row({"1,000,000", "f"});
  EXPECT_EQ(table.render(),
            "      calls  name\n"
            "          7  déjà vu  x\n"
            "  1,000,000  f\n");
}

TEST(Table, ACellPastTheLimitMovesOnlyItsOwnRow) {
  Table table({Column::left().at_most(3), Column::left().exactly(4), Column::left()});
  table.add_row({"a", "b", "c"});
  table.add_row({"abcdef", "b", "c"});
  EXPECT_EQ(table.render(),
            "a    b     c\n"
            "abcdef  b     c\n");
}

TEST(Table, ColourTakesNoWidthAndACellCannotDriveTheTerminal) {
  Table table({Column::left(), Column::left()});
  table.add_row({{Colour::green, "ok"}, "\033[2J"});
  table.add_row({"FAIL", "b"});
  EXPECT_EQ(table.render(Style{true}),
            "\033[1;32mok\033[0m    \\x1b[2J\n"
            "FAIL  b\n");
}

}  // namespace
}  // namespace dft
