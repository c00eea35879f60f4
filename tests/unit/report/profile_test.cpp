#include "report/profile/profile.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "../trace/samples.h"
#include "report/analysis/functions.h"
#include "report/output/outline.h"

namespace dft::report {
namespace {

using samples::call;
using testing::ElementsAre;
using testing::Pair;

Profile profile_of(const std::string& events) {
  return read_profile({samples::Folder().add(samples::opening() + events + samples::closing())});
}

// Calls and exclusive microseconds by path.
using Paths = std::map<std::string, std::pair<std::uint64_t, std::uint64_t>>;

Paths paths_of(const CallTree& tree) {
  std::vector<std::string> names{""};
  Paths paths;
  for (auto node = tree.nodes().begin() + 1; node != tree.nodes().end(); ++node) {
    names.push_back(names[node->parent] + "/" + tree.label(*node).name);
    paths[names.back()] = {node->totals.calls, node->totals.exclusive / 1000};
  }
  return paths;
}

// Plays a random program on one thread. Calls may touch their caller's and their neighbours' ends.
struct RandomThread {
  std::mt19937& random;
  long tid;
  Paths& expected;
  std::vector<std::string> lines{};
  long now = 10;

  long play(const std::string& caller, int depth) {
    const std::string name(1, static_cast<char>('a' + random() % 3));
    const std::string path = caller + "/" + name;
    const long start = now;
    long in_callees = 0;
    for (auto count = depth < 6 ? random() % 4 : 0; count != 0; --count) {
      now += static_cast<long>(random() % 2);
      in_callees += play(path, depth + 1);
    }
    now += static_cast<long>(random() % 2 + (in_callees == 0 ? 1 : 0));
    lines.push_back(call(name, "C_APP", start, now - start, "", tid));
    expected[path].first += 1;
    expected[path].second += now - start - in_callees;
    return now - start;
  }
};

TEST(Profile, RebuildsRandomProgramsFromInterleavedThreads) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    Paths expected;
    std::vector<RandomThread> threads{
        {random, 1, expected}, {random, 2, expected}, {random, 3, expected}};
    for (auto& thread : threads) {
      for (int count = 0; count < 3; ++count) thread.play("", 0);
      std::reverse(thread.lines.begin(), thread.lines.end());
    }
    std::string text;
    while (std::any_of(threads.begin(), threads.end(),
                       [](const auto& thread) { return !thread.lines.empty(); })) {
      if (auto& lines = threads[random() % 3].lines; !lines.empty()) {
        text += lines.back();
        lines.pop_back();
      }
    }
    const Profile profile = profile_of(text);
    ASSERT_EQ(paths_of(profile.tree), expected) << "seed " << seed;
    ASSERT_TRUE(profile.irregular.crossing.empty() && profile.irregular.open_at_fini.empty())
        << "seed " << seed;
  }
}

TEST(Profile, AcceptsATraceSortedByStart) {
  const auto text =
      call("a", "C_APP", 10, 10) + call("b", "C_APP", 10, 4) + call("c", "C_APP", 15, 5);
  EXPECT_EQ(folded_text(profile_of(text).tree), "a 1\na;c 5\na;b 4\n");
}

TEST(Profile, PutsAnInstantCallWhereItCertainlyWasAtOtherTimes) {
  const auto tie =
      call("tick", "C_APP", 20, 0) + call("f", "C_APP", 20, 5) + call("main", "C_APP", 10, 30);
  EXPECT_EQ(paths_of(profile_of(tie).tree)["/main/f/tick"].first, 1);
  EXPECT_EQ(paths_of(profile_of(call("tick", "C_APP", 15, 0) + tie).tree)["/main/tick"].first, 2);
}

TEST(Profile, AnInstantCallIsNotInsideItsNamesakeOrASystemCall) {
  EXPECT_EQ(
      paths_of(profile_of(call("f", "C_APP", 20, 0) + call("f", "C_APP", 20, 1)).tree)["/f"].first,
      2);
  EXPECT_EQ(
      paths_of(
          profile_of(call("lseek", "POSIX", 20, 0) + call("read", "POSIX", 20, 1)).tree)["/lseek"]
          .first,
      1);
}

TEST(Profile, TellsUnendedSpansFromCrossingOnes) {
  const auto crossed = call("a", "C_APP", 11, 4) + call("b", "C_APP", 13, 4);
  const auto unended =
      call("main", "C_APP", 10, 90) + call("leak", "C_APP", 50, 51) + call("leak", "C_APP", 30, 72);
  const Profile profile = profile_of(crossed + unended);
  EXPECT_THAT(profile.irregular.crossing, ElementsAre(Pair("b", 1)));
  EXPECT_THAT(profile.irregular.open_at_fini, ElementsAre(Pair("leak", 2)));
  EXPECT_EQ(time_of(profile.processes[0].by_comp, comp::other), 90'000);
}

TEST(Profile, CountsTheBytesThatWereMoved) {
  const std::vector<std::tuple<const char*, const char*, int, int>> cases{
      {"read", R"("count":4000,"ret":100)", 100, 0},
      {"pwrite64", R"("count":9,"ret":-1)", 0, 0},
      {"writev", R"("ret":10)", 0, 10},
      {"fread", R"("size":4,"count":9,"ret":5)", 20, 0},
      {"fputs", R"("str_len":7,"ret":1)", 0, 7},
      {"fgets", R"("num":80,"ret_len":6)", 6, 0},
      {"fgetc", R"("ret":-1)", 0, 0},
      {"fputc", R"("ret":65)", 0, 1},
      {"copy_file_range", R"("ret":8)", 8, 8},
      {"__read_chk", R"("count":9,"ret":7)", 7, 0},
      {"__fread_chk", R"("size":2,"count":9,"ret":5)", 10, 0},
      {"fprintf", R"("ret":12)", 0, 12},
      {"lseek", R"("ret":4096)", 0, 0}};
  for (const auto& [name, tags, read, written] : cases) {
    const Totals totals = profile_of(call(name, "POSIX", 5, 1, tags)).tree.nodes().back().totals;
    EXPECT_EQ(totals.bytes_read, read) << name;
    EXPECT_EQ(totals.bytes_written, written) << name;
  }
}

TEST(Profile, SeesOverflowsOnlyInOffsetsAndSizes) {
  const auto overflows = [](const char* tags) {
    return profile_of(call("f", "C_APP", 5, 1, tags)).overflows.size();
  };
  EXPECT_EQ(overflows(R"("blockSize":-1073741824)"), 1);
  EXPECT_EQ(overflows(R"("offset":-4096,"size":-1)"), 0);
  EXPECT_EQ(overflows(R"("checksum":-1073741824)"), 0);
}

TEST(Totals, UnannotatedIoIsTheOutermostCallWithItsBytes) {
  const auto tree =
      profile_of(call("pwrite", "POSIX", 12, 2, R"("ret":8)") + call("save", "C_APP", 10, 6) +
                 call("pread", "POSIX", 21, 3, R"("ret":5)") +
                 call("MPI_File_read", "MPIIO", 20, 5))
          .tree;
  const auto unannotated = totals_by_function(unannotated_io(tree));
  ASSERT_EQ(unannotated.size(), 1);
  EXPECT_EQ(unannotated[0].label.name, "MPI_File_read");
  EXPECT_EQ(unannotated[0].totals.bytes_read, 5);
}

TEST(Totals, CountsMutualRecursionOnce) {
  const auto tree =
      profile_of(call("a", "C_APP", 12, 2) + call("b", "C_APP", 11, 5) +
                 call("a", "C_APP", 10, 10) + call("a", "C_APP", 31, 1) + call("b", "C_APP", 30, 3))
          .tree;
  const FunctionTotals a = totals_by_function(tree).front();
  EXPECT_EQ(std::tuple(a.label.name, a.totals.calls, a.totals.inclusive, a.totals.summed),
            std::tuple("a", 3, 11'000, 13'000));
}

TEST(Totals, WaitingForAChildIsNoIo) {
  const Profile profile = profile_of(call("waitpid", "POSIX", 10, 5));
  EXPECT_EQ(profile.processes[0].summary.io_events, 0);
  EXPECT_EQ(time_of(profile.processes[0].by_comp, comp::io), 0);
  EXPECT_EQ(time_of(profile.processes[0].by_comp, comp::waiting), 5000);
}

TEST(Outline, KeepsTheRowThatHoldsTheBytes) {
  const auto tree = profile_of(call("unlink", "POSIX", 10, 86) + call("open", "POSIX", 96, 3) +
                               call("read", "POSIX", 100, 1, R"("ret":9)"))
                        .tree;
  const auto rows = outline(tree, 2);
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[1].label->name + " " + rows[2].label->name, "unlink read");
}

TEST(CallLog, ReturnsAnyValuesBackwards) {
  std::mt19937_64 random(8);
  const auto any = [&] { return (random() >> random() % 64) * (random() % 2 != 0 ? 1000 : 1); };
  std::vector<CallRecord> spans;
  CallLog log;
  while (spans.size() < 5000) {
    const auto file = static_cast<FileId>(random() % 1000);
    const auto operation = static_cast<Operation>(random() % operation_count);
    spans.push_back({static_cast<LabelId>(any()), any(), any(), any(), any(), file, operation,
                     any(), any(), any(), any(), any(), any(), any()});
    log.append(spans.back());
  }
  const auto fields = [](const CallRecord& s) {
    return std::tuple(s.label, s.start, s.duration, s.bytes_read, s.bytes_written, s.file,
                      s.operation, s.depth, s.flags, s.calls, s.overhead, s.gaps, s.region,
                      s.thread);
  };
  for (CallLog::Backwards backwards(log); !backwards.done(); spans.pop_back()) {
    ASSERT_EQ(fields(backwards.next()), fields(spans.back()));
  }
  EXPECT_TRUE(spans.empty());
}

}  // namespace
}  // namespace dft::report
