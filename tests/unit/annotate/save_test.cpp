#include "annotate/rewrite/working_copy.h"

#include "fixture.h"
#include "support/files.h"

namespace dft::annotate::testing {
namespace {

TEST(Save, WritesNothingIfAFileChangedMeanwhile) {
  const TemporaryFolder folder("save-test");
  write_file(folder.path() / "a.c", "old");
  write_file(folder.path() / "b.c", "edited");
  EXPECT_THROW(save({{"a.c", folder.path() / "a.c", "old", "new"},
                     {"b.c", folder.path() / "b.c", "old", "new"}}),
               InputError);
  EXPECT_EQ(read_file(folder.path() / "a.c"), "old");
  EXPECT_EQ(read_file(folder.path() / "b.c"), "edited");
}

}  // namespace
}  // namespace dft::annotate::testing
