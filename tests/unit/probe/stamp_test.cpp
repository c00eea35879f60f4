#include "probe/vendor/stamp.h"

#include <gtest/gtest.h>

namespace dft::probe::vendor {
namespace {

bool counts_as_edited(std::string_view text) {
  return read_stamp(text).value_or(Stamp{"", true}).edited;
}

}  // namespace

// Users' repositories hold this form. Its checksum is from Python's zlib.crc32.
TEST(Stamp, KeepsItsStoredForm) {
  EXPECT_EQ(add_stamp("# Part of dftracer-kit.\ncode\n", "0.1.0"),
            "# Vendored from dftracer-kit 0.1.0, checksum f429584d.\ncode\n");
}

TEST(Stamp, AChangeToAnyByteIsAnEdit) {
  const std::string stamped = add_stamp("first\n# Part of dftracer-kit.\nlast", "1.2.3");
  EXPECT_FALSE(counts_as_edited(stamped));
  for (std::size_t at = 0; at < stamped.size(); ++at) {
    std::string changed = stamped;
    changed[at] = '~';
    EXPECT_TRUE(counts_as_edited(changed)) << changed;
    EXPECT_TRUE(counts_as_edited(stamped.substr(0, at))) << at;
  }
}

TEST(Stamp, LineEndsAreNoEdit) {
  std::string stamped = add_stamp("a licence\n", "1.2.3");
  stamped.insert(stamped.find('\n'), "\r");
  stamped.pop_back();
  EXPECT_FALSE(counts_as_edited(stamped));
}

}  // namespace dft::probe::vendor
