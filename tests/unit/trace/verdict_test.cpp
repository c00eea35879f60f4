#include "trace/verdict.h"

#include <gmock/gmock.h>

#include <csignal>

#include "samples.h"
#include "trace/discover.h"
#include "trace/gaps.h"

namespace dft::trace {
namespace {

using samples::closing;
using samples::opening;
using samples::record;
using samples::work;

std::string whole_rank(const char* rank, const std::string& more = "") {
  return opening() + record("CM", "rank", rank) + more + work() + closing();
}

std::vector<Process> processes_of(const std::vector<std::string>& traces,
                                  const std::string& suffix = "app") {
  samples::Folder folder;
  for (const auto& trace : traces) {
    folder.add(trace, fmt::format("{}-{}.pfw", &trace - traces.data(), suffix));
  }
  return summarize(find_traces({folder.path()}));
}

std::string names_in(const std::vector<Diagnostic>& diagnostics) {
  std::string names;
  for (const auto& found : diagnostics) {
    names += fmt::format("{}[{}]", to_string(found.severity), found.kind().name);
  }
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
  const auto processes = processes_of(
      {whole_rank("0") + R"({"name":"f","cat":"C_APP","pid":8,"ts":1,"dur":1,"ph":1})"});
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
  EXPECT_EQ(names_in(judge(processes_of({whole_rank("0"), ""}, "fork"))),
            "warning[untraced-child]");
}

std::string note(std::string_view name, std::string_view value) {
  return record("CM", name, value);
}

std::string guarded(const std::string& notes = "", std::string_view end = R"("ending":"exit")",
                    long start = 1) {
  return opening(start) + note("guard", "1") + note("run", "r") + notes + work() +
         closing(1000, end);
}

std::string guarded_rank(const char* rank, const char* job) {
  return guarded(note("rank", rank) + note("ranks", "2") + note("job", job));
}

TEST(Summary, ReadsWhatTheGuardAdds) {
  const auto notes = note("job", "7.0") + note("unseen_mmap", "/a b") +
                     note("started", "9 /my bin/x") + note("layers", "mpi") +
                     note("run", "the program's own");
  const auto process =
      processes_of({guarded(notes, R"("ending":"signal","signal":15,"dft_overhead_ns":80)")}).at(0);
  EXPECT_TRUE(process.guarded);
  EXPECT_EQ(process.run + process.job + process.layers, "r7.0mpi");
  EXPECT_THAT(process.unseen, testing::ElementsAre(testing::FieldsAre("mmap", "/a b")));
  EXPECT_THAT(process.started, testing::ElementsAre(testing::FieldsAre(9, "/my bin/x")));
  EXPECT_EQ(process.signal, 15);
  EXPECT_EQ(process.overhead, 80);
  EXPECT_EQ(describe({process}), "1 process, whole, 1 killed; 2 events: 1 application, 1 I/O");
}

TEST(Verdict, NamesEachFaultUnderTheGuard) {
  const auto folded = samples::call("read", "POSIX", 5, 1, R"("dft_cnt":50,"dft_until":9)");
  const auto execs = guarded(note("started", "7 /bin/next"), R"("ending":"exec")", 2);
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{guarded(folded, R"("num_events":4)")}, ""},
      {{guarded(folded, R"("num_events":5)")}, "error[lost-events]"},
      {{guarded(samples::call("fork", "POSIX", 5, 1, R"("ret":8)"))}, ""},
      {{guarded("", R"("ending":"signal","signal":15)")}, "warning[killed]"},
      {{guarded(note("unseen_io_uring", "/f"))}, "warning[unseen-io]"},
      {{guarded(note("data_dir", "/scratch"))}, "warning[filtered-io]"},
      {{guarded(note("disabled", "DFTRACER_DISABLE_STDIO"))}, "warning[filtered-io]"},
      {{guarded(note("started", "8 /bin/static"))}, "warning[untraced-program]"},
      {{guarded(note("started", "8 /usr/bin/mpirun.openmpi"))}, ""},
      {{guarded(), execs}, "warning[untraced-program]"},
      {{execs, guarded("", "", 3)}, ""},
      {{guarded_rank("0", "a"), guarded_rank("0", "a"), guarded_rank("1", "a")}, ""},
      {{guarded_rank("0", "a"), guarded_rank("0", "a"), guarded()}, "error[missing-ranks]"},
      {{guarded_rank("0", "a"), guarded_rank("1", "a"), guarded_rank("0", "b")},
       "error[missing-ranks]"},
      {{guarded_rank("0", ""), guarded_rank("1", ""), guarded_rank("0", "")},
       "warning[uneven-ranks]"},
      {{guarded_rank("0", "a"), ""}, "error[empty-trace]"}};
  for (const auto& [traces, expected] : cases) {
    EXPECT_EQ(names_in(judge(processes_of(traces))), expected) << testing::PrintToString(traces);
  }
}

TEST(Verdict, AWorkerThatItsParentStopsIsNotKilledEarly) {
  const auto verdict_after = [](const std::function<void(Process&, Process&)>& change) {
    auto processes = processes_of({guarded(), guarded("", R"("ending":"signal","signal":15)")});
    processes[1].parent_pid = processes[0].pid;
    processes[1].pid = 8;
    change(processes[0], processes[1]);
    return names_in(judge(processes));
  };
  EXPECT_EQ(verdict_after([](Process&, Process&) {}), "");
  const std::vector<std::function<void(Process&, Process&)>> other_causes{
      [](Process&, Process& worker) { worker.signal = SIGSEGV; },
      [](Process&, Process& worker) { worker.parent_pid = 1; },
      [](Process& parent, Process&) { parent.host = "elsewhere"; },
      [](Process& parent, Process&) { parent.program = "timeout"; },
      [](Process& parent, Process&) { parent.ending = Ending::signal; },
      [](Process& parent, Process& worker) { parent.end = worker.end - 1; }};
  for (const auto& cause : other_causes) EXPECT_EQ(verdict_after(cause), "warning[killed]");
}

TEST(Verdict, CallsBytesALowerBoundUnlessTheGuardSawThemAll) {
  EXPECT_FALSE(bytes_are_lower_bound(processes_of({guarded()})));
  EXPECT_TRUE(bytes_are_lower_bound(processes_of({guarded(), whole_rank("0")})));
  EXPECT_TRUE(bytes_are_lower_bound(processes_of({guarded(note("unseen_mmap", "/f"))})));
}

TEST(Verdict, NamesTheErrorThatAMarkerRecords) {
  samples::Folder folder;
  folder.add(opening() + note("guard", "1") + work(), "a-app.pfw");
  folder.add("", "a-app.pfw.error-28");
  folder.add("", "b-app.pfw.gz.error-122");
  const auto processes = summarize(find_traces({folder.path()}));
  EXPECT_EQ(describe(processes), "2 processes, 1 cut, 1 empty; 2 events: 1 application, 1 I/O");
  const auto found = judge(processes);
  ASSERT_EQ(names_in(found), "error[trace-unwritable]");
  EXPECT_THAT(found[0].evidence, testing::ElementsAre(testing::EndsWith("No space left on device"),
                                                      testing::EndsWith("Disk quota exceeded")));
}

TEST(Discover, FindsEachTraceOnce) {
  samples::Folder folder;
  const auto plain = folder.add("", "a.pfw");
  const auto nested = folder.add("", "node 1/b.pfw.gz");
  for (const char* other : {"a.pfw.gz", "._a.pfw", ".dftindex/c.pfw", "notes.gz"}) {
    folder.add("", other);
  }
  EXPECT_THAT(find_traces({folder.path(), plain}), testing::ElementsAre(plain, nested));
  EXPECT_THROW(find_traces({folder.path() / "absent"}), InputError);
}

}  // namespace
}  // namespace dft::trace
