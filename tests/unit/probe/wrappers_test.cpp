#include "probe/install/wrappers.h"

#include <gtest/gtest.h>

namespace dft::probe::installer {
namespace {

WrapperSet wrapper_set(const std::string& family, const std::string& release, int size,
                       int absent) {
  WrapperSet set{family, parse_release(release), {}, {}};
  for (int index = 0; index < size; ++index) set.functions.insert(std::to_string(index));
  for (int index = 0; index < absent; ++index) set.absent.insert(std::to_string(index));
  return set;
}

std::string fit(const std::vector<WrapperSet>& sets, const Words& families,
                const std::string& release) {
  const WrapperSet* best = nearest_fit(sets, {"", families, parse_release(release), {}, {}, {}});
  return best == nullptr ? "none" : best->family + best->release.text();
}

TEST(Wrappers, ReleasesAreReadAsHeadersSpellThem) {
  EXPECT_EQ(parse_release("\"4.2.3rc1\"").text(), "4.2.3");
  EXPECT_EQ(parse_release("\"2021.9\"").text(), "2021.9.0");
  EXPECT_EQ(parse_release("cmake version 3.25.1\n").text(), "3.25.1");
  EXPECT_EQ(parse_release("").text(), "0.0.0");
  EXPECT_EQ(release_number({1, 14, 5}), 101405);
}

TEST(Wrappers, TheOwnSeriesIsNearest) {
  EXPECT_EQ(fit({wrapper_set("A", "4.1.6", 5, 0), wrapper_set("A", "5.0.6", 9, 0)}, {"A"}, "4.1.4"),
            "A4.1.6");
}

TEST(Wrappers, OtherwiseTheLargestWholeSet) {
  const std::vector sets{wrapper_set("A", "3.4.3", 5, 0), wrapper_set("A", "4.2.3", 9, 0),
                         wrapper_set("A", "6.0.0", 12, 1)};
  EXPECT_EQ(fit(sets, {"A"}, "4.3.0"), "A4.2.3");
}

TEST(Wrappers, ADerivedMpiPrefersItsOwnFamily) {
  EXPECT_EQ(
      fit({wrapper_set("B", "9.0.1", 5, 0), wrapper_set("A", "4.2.3", 9, 0)}, {"B", "A"}, "9.1.0"),
      "B9.0.1");
  EXPECT_EQ(
      fit({wrapper_set("B", "9.0.1", 5, 1), wrapper_set("A", "3.4.3", 4, 0)}, {"B", "A"}, "8.0.0"),
      "A3.4.3");
}

TEST(Wrappers, OnlyTheOwnSeriesMayLackFunctions) {
  const std::vector sets{wrapper_set("", "1.12.3", 6, 1), wrapper_set("", "1.14.5", 9, 2)};
  EXPECT_EQ(fit(sets, {}, "1.14.3"), "1.14.5");
  EXPECT_EQ(fit(sets, {}, "2.0.0"), "none");
}

TEST(Wrappers, OnlyTheNamedBindingIsRemoved) {
  EXPECT_EQ(without_bindings(
                "GOTCHA_BINDING_MACRO(H5open2, A);\nGOTCHA_BINDING_MACRO(H5open,\n  A);\nend",
                {"H5open"}),
            "GOTCHA_BINDING_MACRO(H5open2, A);\n\nend");
}

}  // namespace
}  // namespace dft::probe::installer
