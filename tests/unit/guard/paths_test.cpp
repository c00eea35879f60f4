#include "guard/base/paths.h"

#include <gtest/gtest.h>

#include <climits>
#include <filesystem>
#include <random>

namespace dft::guard {
namespace {

namespace fs = std::filesystem;

class Paths : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "paths-XXXXXX";
    top_ = fs::canonical(mkdtemp(pattern.data()));
    fs::create_directories(top_ / "a/a/a");
    for (const char* folder : {".", "a", "a/a"}) {
      fs::create_symlink("a/a", top_ / folder / "down");
      fs::create_symlink("..", top_ / folder / "up");
      fs::create_symlink(top_ / "a", top_ / folder / "absolute");
      fs::create_symlink("absolute/down", top_ / folder / "chain");
    }
    fs::create_symlink("loop", top_ / "loop");
  }
  void TearDown() override { fs::remove_all(top_); }

  static std::string resolved(const std::string& path) {
    FixedText<PATH_MAX> result;
    FixedText<PATH_MAX> scratch;
    resolve_path(path, result, scratch);
    return std::string(result.view());
  }

  fs::path top_;
};

TEST_F(Paths, ResolveAsTheSystemDoes) {
  const char* const steps[] = {"a", "a", "down", "up", "absolute", "chain", ".", "..", ""};
  std::mt19937 random(4);
  int compared = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string path = top_;
    for (auto count = random() % 6; count != 0; --count) {
      path += std::string("/") + steps[random() % std::size(steps)];
    }
    std::error_code missing;
    const fs::path expected = fs::canonical(path, missing);
    if (missing) continue;
    ASSERT_EQ(resolved(path), expected) << path;
    ++compared;
  }
  EXPECT_GT(compared, 1000);
}

TEST_F(Paths, WhatIsMissingOrLoopsIsKept) {
  EXPECT_EQ(resolved(top_ / "down/gone/x"), top_ / "a/a/gone/x");
  EXPECT_EQ(resolved(top_ / "loop/x"), top_ / "loop/x");
  EXPECT_EQ(resolved("/../.."), "/");
}

TEST(Within, GoesByWholeNames) {
  EXPECT_TRUE(is_within("/data/x", "/data"));
  EXPECT_TRUE(is_within("/data", "/data"));
  EXPECT_TRUE(is_within("/data", "/"));
  EXPECT_FALSE(is_within("/database", "/data"));
}

}  // namespace
}  // namespace dft::guard
