#include "guard/base/tags.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "dftracer/size_classes.h"
#include "guard/base/tracer_line.h"

namespace dft::guard {
namespace {

using nlohmann::json;

// Throws unless the tags are well-formed JSON and UTF-8.
json parsed(const Text& tags) { return json::parse("{" + std::string(from(tags.view(), 1)) + "}"); }

json tags_in(std::string_view text) {
  TracerLine line{};
  FixedText<1024> tags;
  EXPECT_TRUE(take_tracer_line(text, line));
  line.copy_tags(tags);
  return parsed(tags);
}

std::string random_text(std::mt19937& random, const std::vector<std::string>& pieces) {
  std::string text;
  for (auto count = random() % 12; count != 0; --count) text += pieces[random() % pieces.size()];
  return text;
}

TEST(Tags, AnyTextComesBackAndTheLastValueOfAKeyWins) {
  const std::vector<std::string> pieces = {"a",    "\"", "\\", ",", ":",       "\n",
                                           "\x01", "é",  "€",  "😀", ",\"k\":", "}"};
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    FixedText<8192> tags;
    json expected = json::object();
    for (int count = 0; count < 8; ++count) {
      const std::string key = "k" + pieces[random() % 6];
      const std::string value = random_text(random, pieces);
      add_user_tag(tags, key, value);
      expected[key] = value;
    }
    ASSERT_EQ(parsed(tags), expected) << tags.view();
  }
}

TEST(Tags, AKeyIsWrittenOnce) {
  FixedText<256> tags;
  add_user_tag(tags, "a", "x,\"b\":");
  add_user_tag(tags, "b", 1);
  add_user_tag(tags, "a", 2);
  EXPECT_EQ(tags.view(), R"(,"b":1,"a":2)");
}

TEST(Tags, AnyBytesInAnyRoomGiveJson) {
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    std::vector<char> buffer(1 + random() % 200);
    Text tags(buffer.data(), buffer.size());
    for (int count = 0; count < 4; ++count) {
      std::string bytes(random() % 60, '\0');
      for (char& byte : bytes) byte = static_cast<char>(random());
      add_user_tag(tags, before(bytes, 3), bytes);
      add_user_tag(tags, from(bytes, 55), INT64_MIN);
    }
    ASSERT_NO_THROW(parsed(tags)) << tags.view();
  }
}

TEST(Tags, Latin1IsReadAsSuch) {
  FixedText<128> tags;
  add_user_tag(tags, "path", "caf\xe9");
  EXPECT_EQ(parsed(tags)["path"], "café");
}

TEST(Tags, AWideNumberInTextBecomesANumberUnderThePlainKey) {
  FixedText<256> tags;
  add_user_tag(tags, "offset64", "5000000000");
  add_user_tag(tags, "base64", "12");
  EXPECT_EQ(parsed(tags), json({{"offset", 5'000'000'000}, {"base64", "12"}}));
}

TEST(Tags, KeysThatWouldMisleadAReaderAreRenamed) {
  FixedText<256> tags;
  add_user_tag(tags, "offset", "end");
  add_user_tag(tags, "dft_cnt", 7);
  EXPECT_EQ(parsed(tags), json({{"offset_text", "end"}, {"dft_cnt_", 7}}));
}

TEST(TracerLine, ReadsTheFieldsOfOldAndNewReleases) {
  std::string_view text =
      "[\n"
      R"({"id":2,"name":"load","cat":"data","pid":7,"tid":7,"ts":1000,"dur":20,)"
      R"("ph":"X","args":{"hhash":"ab","n":3}})"
      "\n"
      R"({"name":"PR","cat":"dftracer","type":1,"pid":7,"tid":7,"ph":4,)"
      R"("args":{"hhash":"ab","name":"rank","value":"5"}})"
      "\n";
  TracerLine line{};
  ASSERT_TRUE(take_tracer_line(text, line));
  EXPECT_EQ(line.name, "load");
  EXPECT_EQ(line.category, "data");
  EXPECT_EQ(line.phase, dftracer::Phase::complete);
  EXPECT_EQ(line.start, 1000);
  EXPECT_EQ(line.duration, 20);
  ASSERT_TRUE(take_tracer_line(text, line));
  EXPECT_EQ(line.phase, dftracer::Phase::metadata);
  EXPECT_EQ(line.entry_name(), "rank");
  EXPECT_EQ(line.entry_value(), "5");
  EXPECT_FALSE(take_tracer_line(text, line));
}

TEST(TracerLine, MendsGroupedDigitsAndUnescapedText) {
  EXPECT_EQ(tags_in(R"({"name":"f","cat":"dftracer","type":1,"ph":1,)"
                    R"("args":{"a":5,000,"b":-1.234.567,"c":{"d":1,000,"e":"1,2"}}})"
                    "\n"),
            json({{"a", 5000}, {"b", -1234567}, {"c", {{"d", 1000}, {"e", "1,2"}}}}));
  EXPECT_EQ(tags_in("{\"name\":\"f\",\"cat\":\"py\",\"type\":6,\"ph\":1,\"args\":{\"s\":\"a "
                    "\"b\"\nc\\\",\"x\":1.5e-07,\"y\":inf}}\n"),
            json({{"s", "a \"b\"\nc\\"}, {"x", 1.5e-07}, {"y", "inf"}}));
}

TEST(TracerLine, KeepsRealNumbers) {
  EXPECT_EQ(tags_in(R"({"name":"MPI_Wtime","cat":"MPI","type":10,)"
                    R"("args":{"a":0.109356,"b":0.125,"c":1,234.5,"d":5.000}})"
                    "\n"),
            json({{"a", 0.109356}, {"b", 0.125}, {"c", 1234.5}, {"d", 5000}}));
}

TEST(TracerLine, AnyTextInATagGivesJson) {
  const std::vector<std::string> pieces = {"a", "\"", "\\", ",",     ":",   "\n", "\xff",
                                           "1", "{",  "}",  "\",\"", "\":", "-",  "."};
  std::mt19937 random(3);
  for (int round = 0; round < 5000; ++round) {
    const std::string line = R"({"name":"f","cat":"py","type":6,"ph":1,"args":{"s":")" +
                             random_text(random, pieces) + "\"}}\n";
    ASSERT_NO_THROW(tags_in(line)) << line;
  }
}

TEST(SizeClasses, SplitAtEachPowerOfTwoAndEachOfDarshansBounds) {
  std::vector<std::int64_t> bounds = {0, 100, 10 << 10, 100 << 10, 10 << 20, 100 << 20};
  for (int bit = 0; bit < 63; ++bit) bounds.push_back(std::int64_t{1} << bit);
  std::sort(bounds.begin(), bounds.end());
  for (std::size_t index = 0; index + 1 < bounds.size(); ++index) {
    EXPECT_EQ(dftracer::size_class(bounds[index]) + 1, dftracer::size_class(bounds[index] + 1))
        << bounds[index];
    EXPECT_EQ(dftracer::size_class(bounds[index] + 1), dftracer::size_class(bounds[index + 1]))
        << bounds[index];
  }
  EXPECT_LT(dftracer::size_class(INT64_MAX), dftracer::size_classes);
}

}  // namespace
}  // namespace dft::guard
