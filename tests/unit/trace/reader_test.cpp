#include "trace/reader.h"

#include <gmock/gmock.h>
#include <zlib.h>

#include <random>

#include "samples.h"
#include "support/diagnostic.h"

namespace dft::trace {
namespace {

using samples::call;
using testing::ElementsAre;

std::string gzipped(std::string text) {
  z_stream stream{};
  deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

struct Reading {
  std::vector<std::string> events;  // "name start+duration", in nanoseconds.
  FileHealth health;
};

Reading reading(std::string_view content, std::size_t threads = 1) {
  Reading result;
  result.health = read_events(
      samples::Folder().add(content),
      [&](const Event& event) {
        if (!event.is_call()) return;
        result.events.push_back(fmt::format("{} {}+{}", event.name, event.start, event.duration));
      },
      {threads});
  return result;
}

std::string bare(std::string_view name) {
  std::string line = call(name, "C_APP", 1, 2);
  line.pop_back();
  return line;
}

TEST(Reader, AFoldedRecordHoldsSumsAndAnAggregatedOneAValueForEachCall) {
  const std::string text =
      call("write", "POSIX", 10, 7, R"("ret":800,"dft_cnt":8,"dft_until":50,"dft_ns":7250)") +
      call("write", "POSIX", 10, 0, R"("ret":100,"dft_cnt":8,"dur":2)");
  std::vector<std::string> seen;
  read_events(samples::Folder().add(text), [&](const Event& event) {
    seen.push_back(fmt::format("{} {} calls, {} bytes, {} ns, until {}",
                               event.folded ? "folded" : "aggregated", event.calls,
                               event.total("ret"), event.duration, event.until));
  });
  EXPECT_THAT(seen, ElementsAre("folded 8 calls, 800 bytes, 7250 ns, until 50000",
                                "aggregated 8 calls, 800 bytes, 16000 ns, until 26000"));
}

TEST(Reader, AcceptsEveryFraming) {
  const auto a = bare("a");
  const auto b = bare("b");
  const std::vector<std::string> texts{
      a + "\n" + b + "\n",
      a + "\n" + b,
      "[\n" + a + "\n" + b + "\n]",
      "[" + a + ",\n" + b + "]\n",
      "\xef\xbb\xbf" + a + "\r\n\r\n\t" + b + "\r\n",
      "[\n" + a + "\n][\n" + b + "\n]",
      gzipped(a + "\n" + b),
      gzipped(a.substr(0, 9)) + gzipped("") + gzipped(a.substr(9) + "\n" + b)};
  for (const auto& text : texts) {
    const auto [events, health] = reading(text);
    EXPECT_THAT(events, ElementsAre("a 1000+2000", "b 1000+2000")) << text;
    EXPECT_FALSE(health.broken.count != 0 || health.damaged_gzip || health.ends_mid_line) << text;
  }
}

TEST(Reader, GivesTagsOfEveryKind) {
  std::vector<std::string> tags;
  const auto line =
      call("f", "C_APP", 1, 1, R"("a":"x","b":-5,"c":11441556242164851102,"d":0.5,"e":{"f":1})");
  read_events(samples::Folder().add(line), [&](const Event& event) {
    for (const Tag& tag : event) tags.push_back(std::string(tag.key) + "=" + tag.to_string());
  });
  EXPECT_THAT(tags, ElementsAre("a=x", "b=-5", "c=11441556242164851102", "d=0.5"));
}

TEST(Reader, AppliesTheTimeUnit) {
  for (const auto& [unit, expected] : {std::pair{"NS", "a 1+2"}, {"MS", "a 1000000+2000000"}}) {
    EXPECT_THAT(reading(samples::record("CM", "time_metric", unit) + bare("a")).events,
                ElementsAre(expected));
  }
}

TEST(Reader, SumsAggregatedRecordsOfBothFormats) {
  const auto events =
      reading(R"({"name":"a","cat":"C_APP","ts":0,"ph":"C","pid":7,"args":{"dur":3,"dft_cnt":4}}
{"name":"b","cat":"C_APP","ts":0,"ph":3,"pid":7,"args":{"dur_max":3,"dur_sum":9,"dft_cnt":4}}
{"name":"cpu","cat":"sys","ts":0,"ph":2,"pid":7,"args":{"idle_pct":3.5}})")
          .events;
  EXPECT_THAT(events, ElementsAre("a 0+12000", "b 0+9000"));
}

TEST(Reader, CountsBrokenLinesAndKeepsTheirNeighbours) {
  const std::vector<std::tuple<std::string, int, std::string>> cases{
      {call("x", "C_APP", 1, 1, R"("path":"a"b")"), 1, "not JSON"},
      {call("x", "C_APP", 1, 1, "\"path\":\"a\nb\""), 2, "not JSON"},
      {bare("x") + "," + bare("y") + "\n", 1, "not JSON"},
      {std::string(64, '\0') + "\n", 1, "not JSON"},
      {call("x", "C_APP", 1, 1, "\"deep\":" + std::string(5000, '[') + std::string(5000, ']')), 1,
       "not JSON"},
      {call("x", "C_APP", -1, 1), 1, "not a DFTracer record"},
      {"42\n", 1, "not a DFTracer record"},
      {call(std::string(5 * line_limit, 'x'), "C_APP", 1, 1), 1, "longer than the limit of 1 MiB"}};
  for (const auto& [lines, count, reason] : cases) {
    const auto [events, health] = reading(bare("a") + "\n" + lines + bare("b"));
    EXPECT_THAT(events, ElementsAre("a 1000+2000", "b 1000+2000"));
    EXPECT_EQ(health.broken.count, count) << lines.substr(0, 100);
    EXPECT_EQ(health.broken.first_line, 2);
    EXPECT_EQ(health.broken.first_reason, reason);
  }
}

TEST(Reader, ReadsALineAtTheLimit) {
  const auto line = bare(std::string(line_limit - bare("").size(), 'x'));
  EXPECT_EQ(reading(bare("a") + "\n" + line + "\n" + bare("b")).events.size(), 3);
}

TEST(Reader, KeepsARecordThatIsNotUtf8) {
  EXPECT_THAT(reading(bare("caf\xe9") + "\n" + bare("café")).events,
              ElementsAre("caf? 1000+2000", "café 1000+2000"));
}

TEST(Reader, RefusesWhatIsNoTrace) {
  for (const std::string& text : {std::string("hello"), std::string("{\"a\":1}\n"),
                                  gzipped("\x7f"
                                          "ELF\n")}) {
    EXPECT_THROW(reading(text), InputError) << text;
  }
}

TEST(Reader, AnyCutGivesAPrefixAndIsNoticed) {
  const std::string text = samples::work() + samples::work();
  const auto all = reading(text).events;
  for (const std::string& content : {text, gzipped(text)}) {
    for (std::size_t size = 2; size + 1 < content.size(); ++size) {
      const auto [events, health] = reading(content.substr(0, size));
      ASSERT_TRUE(std::equal(events.begin(), events.end(), all.begin())) << size;
      ASSERT_EQ(health.broken.count, 0) << size;
      const bool at_line_end = content == text && (text[size] == '\n' || text[size - 1] == '\n');
      ASSERT_EQ(health.damaged_gzip || health.ends_mid_line, !at_line_end) << size;
    }
  }
}

TEST(Reader, NoticesAWrongChecksum) {
  std::string packed = gzipped(samples::work());
  packed[packed.size() - 6] ^= 1;
  EXPECT_TRUE(reading(packed).health.damaged_gzip);
}

// Large enough for many batches, and for a member that has to be streamed.
TEST(Reader, KeepsOrderAndLineNumbersAcrossBatchesAndThreads) {
  std::mt19937 random(8);
  std::string text;
  std::vector<std::string> expected;
  for (long line = 1; text.size() < (18U << 20); ++line) {
    if (line == 3000 || line == 9000) {
      text += "{oops\n";
      continue;
    }
    text += call("f", "C_APP", line, 0,
                 fmt::format(R"("pad":"{}")", std::string(random() % 3000, 'x')));
    expected.push_back(fmt::format("f {}000+0", line));
  }
  for (const auto& [content, threads] : {std::pair{text, 1}, {gzipped(text), 4}}) {
    const auto [events, health] = reading(content, threads);
    EXPECT_TRUE(events == expected);
    EXPECT_EQ(health.broken.count, 2);
    EXPECT_EQ(health.broken.first_line, 3000);
    EXPECT_FALSE(health.damaged_gzip);
  }
}

}  // namespace
}  // namespace dft::trace
