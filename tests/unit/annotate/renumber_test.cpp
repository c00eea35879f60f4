#include "annotate/compile/added_lines.h"

#include "fixture.h"

namespace dft::annotate::testing {
namespace {

TEST(Renumber, RestoresLinesAfterArmsThatMayBeSkipped) {
  EXPECT_EQ(
      renumber_lines("#if A\n" + as_added_lines("x\n" + as_added_lines("y\n")) +
                     "a\n#else\nb\n#endif\nc\n#line 70\nd\n" + as_added_lines("z\n")),
      "#if A\nx\ny\n#line 2\na\n#else\n#line 4\nb\n#endif\n#line 6\nc\n#line 70\nd\nz\n#line 71\n");
}

}  // namespace
}  // namespace dft::annotate::testing
