#include "trace/verdict.h"

#include <gmock/gmock.h>

#include "samples.h"
#include "trace/discover.h"

namespace dft::trace {
namespace {

using samples::closing;
using samples::opening;
using samples::record;
using samples::work;

std::string whole_rank(const char* rank, const std::string& more = "") {
  return opening() + record("CM", "rank", rank) + more + work() + closing();
}

std::vector<Process> processes_of(const std::vector<std::string>& traces, const std::string& suffix = "app") {
  samples::Folder folder;
  for (const auto& trace : traces) folder.add(trace, fmt::format("{}-{}.pfw", &trace - traces.data(), suffix));
  return summarize(find_traces({folder.path()}));
}

std::string names_in(const std::vector<Diagnostic>& diagnostics) {
  std::string names;
  for (const auto& found : diagnostics) names += fmt::format("{}[{}]", to_string(found.severity), found.name);
  return names;
}

TEST(Summary, NamesAndCountsAProcess) {
  const auto processes = processes_of({whole_rank("3"), opening() + work()});
  EXPECT_EQ(processes[0].label(), "rank 3");
  EXPECT_EQ(processes[0].command, "./app -v");
  EXPECT_THAT(processes[0].events_by_category,
              testing::ElementsAre(testing::Pair("C_APP", 1), testing::Pair("POSIX", 1)));
  EXPECT_EQ(processes[1].label(), "node:7");
  EXPECT_EQ(describe(processes), "2 processes, 1 whole, 1 cut; 4 events: 2 application, 2 I/O");
}

TEST(Summary, SeparatesTheProcessesOfAMergedFile) {
  const auto processes =
      processes_of({whole_rank("0") + R"({"name":"f","cat":"C_APP","pid":8,"ts":1,"dur":1,"ph":1})"});
  EXPECT_EQ(describe(processes), "2 processes, 1 whole, 1 cut; 3 events: 2 application, 1 I/O");
}

TEST(Verdict, NamesEachFault) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{whole_rank("0"), whole_rank("1")}, ""},
      {{}, "error[no-trace]"},
      {{""}, "error[empty-trace]"},
      {{"[\n" + opening()}, "error[empty-trace]"},
      {{opening() + work()}, "error[cut-trace]"},
      {{whole_rank("0") + "{\"na"}, "error[cut-trace]"},
      {{whole_rank("0", "{oops\n")}, "error[broken-lines]"},
      {{opening() + work() + closing(99, R"("num_events":3)")}, ""},
      {{opening() + work() + closing(99, R"("num_events":4)")}, "error[lost-events]"},
      {{work() + closing(99, R"("num_events":30)")}, ""},
      {{whole_rank("1")}, "error[missing-ranks]"},
      {{whole_rank("0", record("CM", "ranks", "2"))}, "error[missing-ranks]"},
      {{whole_rank("1"), ""}, "error[empty-trace]"},
      {{opening() + closing()}, "warning[no-application-events]warning[no-io-events]"},
      {{samples::call("start", "dftracer", 1, 0) + work() + closing()}, "warning[tags-absent]"},
      {{whole_rank("0") + R"({"name":"f","cat":"C_APP","pid":0,"ph":3,"args":{"dft_cnt":9}})"},
       "warning[aggregated-events]"}};
  for (const auto& [traces, expected] : cases) {
    EXPECT_EQ(names_in(judge(processes_of(traces))), expected) << testing::PrintToString(traces);
  }
}

TEST(Verdict, ListsTheMissingRanks) {
  const auto found = judge(processes_of({whole_rank("0"), whole_rank("2")}), {6});
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].message, "4 of 6 ranks left no trace");
  EXPECT_THAT(found[0].evidence, testing::ElementsAre("ranks not seen: 1, 3-5"));
}

TEST(Verdict, ExcusesWhatCannotBeExpected) {
  const auto io_only = opening() + samples::call("read", "POSIX", 5, 1) + closing();
  EXPECT_EQ(names_in(judge(processes_of({io_only}, "preload"))), "");
  EXPECT_EQ(names_in(judge(processes_of({io_only}), {1, false})), "");
  EXPECT_EQ(names_in(judge(processes_of({whole_rank("0"), ""}, "fork"))), "warning[untraced-child]");
}

TEST(Discover, FindsEachTraceOnce) {
  samples::Folder folder;
  const auto plain = folder.add("", "a.pfw");
  const auto nested = folder.add("", "node 1/b.pfw.gz");
  for (const char* other : {"a.pfw.gz", "._a.pfw", ".dftindex/c.pfw", "notes.gz"}) folder.add("", other);
  EXPECT_THAT(find_traces({folder.path(), plain}), testing::ElementsAre(plain, nested));
  EXPECT_THROW(find_traces({folder.path() / "absent"}), InputError);
}

}  // namespace
}  // namespace dft::trace
