// The report on small traces that are written by the rules of docs/traces.md.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "dftracer/format.h"
#include "guarded_trace.h"
#include "report/output/outline.h"
#include "report/output/text.h"

namespace dft::report {
namespace {

using dftracer::RecordType;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;

// In microseconds.
std::map<std::string, std::uint64_t> split_of(const Report& report) {
  std::map<std::string, std::uint64_t> split;
  for (const auto& [comp, totals] : report.by_comp) {
    if (totals.exclusive != 0) split[comp] = (totals.exclusive + 500) / 1000;
  }
  return split;
}

Totals totals_of(const Report& report, std::string_view name) {
  for (const FunctionTotals& function : report.functions) {
    if (function.label.qualified_name() == name) return function.totals;
  }
  ADD_FAILURE() << "no function " << name;
  return {};
}

TEST(Guarded, FoldedCallsStandUnderTheirCallersAndOverheadUnderNone) {
  const Report report = report_on(
      {GuardedTrace()
           .io("write", "/d", 3, 12, 300,
               R"("ret":409600,"dft_cnt":100,"dft_until":800,"dft_seq":99)")
           .span("put", 2, 10, 500, R"("dft_cnt":100,"dft_until":801,"dft_overhead_ns":50000)")
           .add("mesh::solve", "FORTRAN_APP", 2, 200, 100, R"("dft_cnt":9,"dft_until":700)")
           .span("main", 1, 1, 900, R"("dft_overhead_ns":80000)")
           .ended(1001, R"("dft_overhead_ns":90000)")});
  EXPECT_EQ(folded_text(report.profile.tree),
            "main 270\nmain;put 150\nmain;put;write 300\nmain;mesh::solve 100\n");
  EXPECT_THAT(split_of(report), ElementsAre(Pair("io", 300), Pair("other", 520),
                                            Pair("tracing", 90), Pair("unexplained", 90)));
  EXPECT_EQ(totals_of(report, "put").summed, 500'000);
  EXPECT_EQ(totals_of(report, "write").calls, 100);
  const File& file = report.file_groups.at(0).sum;
  EXPECT_EQ(file.cost(any_write).bytes, 409'600);
  EXPECT_THAT(file.writes.by_size, ElementsAre(0, 0, 100, 0, 0, 0, 0, 0, 0, 0));
  EXPECT_EQ(file.writes.sequential, 99);
  EXPECT_EQ(report.profile.function_name(cost_by_function(file).at(0).first), "put");
  EXPECT_EQ(report.verdict, "Complete");
}

TEST(Guarded, DftracersOwnRecordsEncloseTheCallsOfTheirDepthThatBeganLater) {
  const Report report = report_on({GuardedTrace()
                                       .io("open", "/d", 2, 5, 2, R"("ret":3)")
                                       .library("MPI_Allreduce", "MPI", 2, 11, 5)
                                       .io("pwrite", "/d", 2, 21, 10, R"("ret":8)")
                                       .library("MPI_File_write_at_all", "MPIIO", 2, 20, 30)
                                       .library("H5Dwrite", "HDF5", 2, 10, 50)
                                       .library("MPI_Barrier", "MPI", 2, 70, 20)
                                       .span("main", 1, 1, 100)
                                       .ended(101)});
  EXPECT_THAT(folded_text(report.profile.tree),
              HasSubstr("main;H5Dwrite;MPI_File_write_at_all;pwrite 10\n"));
  EXPECT_THAT(folded_text(report.profile.tree), HasSubstr("main;open 2\n"));
  EXPECT_THAT(split_of(report), ElementsAre(Pair("comm", 20), Pair("io", 52), Pair("other", 28)));
}

TEST(Guarded, AFunctionsOwnTimeIsIoOnlyIfItMerelyWrapsTheCall) {
  const Report report = report_on({GuardedTrace()
                                       .io("write", "/d", 3, 11, 90, R"("ret":8)")
                                       .span("wrapper", 2, 10, 100, R"("comp":"io")")
                                       .io("write", "/d", 3, 600, 10, R"("ret":8)")
                                       .span("solve_and_log", 2, 200, 500, R"("comp":"io")")
                                       .span("main", 1, 1, 1000, R"("comp":"comm")")
                                       .ended()});
  EXPECT_THAT(split_of(report), ElementsAre(Pair("io", 110), Pair("other", 890)));
}

TEST(Guarded, ThreadsThatAreInIoTogetherCountOnceInTheWallTime) {
  const auto io_time = [](long second_start) {
    return split_of(report_on({GuardedTrace()
                                   .span("main", 1, 1, 1000)
                                   .on_thread(8)
                                   .io("write", "/a", 1, 100, 400, R"("ret":8)")
                                   .on_thread(9)
                                   .io("write", "/b", 1, second_start, 400, R"("ret":8)")
                                   .ended()}))["io"];
  };
  EXPECT_NEAR(io_time(100), 400, 10);
  EXPECT_NEAR(io_time(550), 800, 1);
}

TEST(Guarded, WorkersStandUnderTheFunctionThatOpenedTheRegion) {
  const Report report =
      report_on({GuardedTrace()
                     .on_thread(3)
                     .io("write", "/d", 2, 20, 50, R"("ret":8)")
                     .add("omp barrier", "OPENMP", 2, 110, 200)
                     .add("omp thread", "OPENMP", 1, 10, 300, R"("dft_region":"a","dft_thread":1)")
                     .on_thread(7)
                     .add("omp thread", "OPENMP", 3, 10, 300, R"("dft_region":"a","dft_thread":0)")
                     .add("omp parallel", "OPENMP", 2, 5, 310, R"("dft_region":"a")")
                     .span("solve", 1, 1, 400, R"("comp":"cpu")")
                     .ended(401)});
  EXPECT_THAT(folded_text(report.profile.tree),
              HasSubstr("solve;omp parallel (solve);omp thread (solve);write 50\n"));
  EXPECT_EQ(totals_of(report, "solve").exclusive, 90'000);
  EXPECT_EQ(totals_of(report, "solve").inclusive, 700'000);
  const auto [function, team] = teams_by_time_lost(report.profile).at(0);
  EXPECT_EQ(std::tuple(report.profile.function_name(function), team.threads, team.imbalance()),
            std::tuple("solve", 2, 1.5));
  EXPECT_EQ(
      report.profile.function_name(cost_by_function(report.file_groups.at(0).sum).at(0).first),
      "solve");
}

TEST(Guarded, AnInheritedSpanIsNotAnotherCall) {
  const Report report =
      report_on({GuardedTrace().span("main", 1, 1, 100).ended(),
                 GuardedTrace().span("main", 1, 50, 20, R"("dft_inherited":1)").ended()});
  EXPECT_EQ(totals_of(report, "main").calls, 1);
  EXPECT_EQ(totals_of(report, "main").inclusive, 120'000);
}

TEST(Guarded, OnlyASpanThatItsCallerOutlivedIsNotedAsUnended) {
  const auto notes = [](const char* tags_of_main) {
    GuardedTrace trace;
    trace.io("write", "/d", 3, 6, 1, R"("ret":8)").span("f", 2, 5, 9, R"("dft_unended":1)");
    return report_on({trace.span("main", 1, 1, 20, tags_of_main).ended()}).diagnostics;
  };
  EXPECT_THAT(notes(R"("dft_unended":1)"), IsEmpty());
  EXPECT_THAT(notes("").at(0).evidence, ElementsAre("f: 1 call"));
}

TEST(Guarded, EachSideOfACopyCountsOnceUnderItsFile) {
  const Report report =
      report_on({GuardedTrace()
                     .io("sendfile", "/from", 1, 5, 9, R"("ret":64,"direction":"read")")
                     .io("sendfile", "/to", 1, 14, 8, R"("ret":64,"direction":"write")")
                     .ended()});
  const ProcessProfile& rank = report.profile.processes.at(0);
  EXPECT_EQ(std::pair(rank.bytes_read, rank.bytes_written), std::pair(64UL, 64UL));
  EXPECT_EQ(report.file_groups.at(0).sum.cost(any_read).bytes, 64);
  EXPECT_EQ(report.file_groups.at(1).sum.cost(any_write).bytes, 64);
  EXPECT_EQ(totals_of(report, "sendfile (write)").calls, 1);
}

TEST(Guarded, UnseenBytesOrASignalQualifyTheVerdict) {
  EXPECT_EQ(report_on({GuardedTrace().setting("unseen_mmap", "/d").ended()}).verdict,
            "Complete, but bytes are a lower bound");
  EXPECT_EQ(report_on({GuardedTrace().ended(9, R"("ending":"signal","signal":15)")}).verdict,
            "Complete, but a signal ended it early");
}

TEST(Guarded, ALibraryThatDftracerCannotRecordIsNamed) {
  const auto notes = [](const char* layers, const std::vector<std::string>& recorded) {
    GuardedTrace trace;
    trace.setting("layers", layers).setting("uses", "mpiio").setting("uses", "hdf5");
    for (const std::string& category : recorded) trace.library("call", category, 2, 1, 1);
    return report_on({trace.io("write", "/d", 2, 2, 1, R"("ret":8)").span("main", 1, 1, 9).ended()})
        .diagnostics;
  };
  EXPECT_THAT(notes("", {}).at(0).message, HasSubstr("HDF5 and MPI-IO calls"));
  EXPECT_THAT(notes("mpi", {"MPIIO"}).at(0).message,
              HasSubstr("'s HDF5 calls are not in the trace: this DFTracer was built without"));
  EXPECT_THAT(notes("mpi,hdf5", {"HDF5"}).at(0).message, HasSubstr("for another MPI or HDF5"));
  EXPECT_THAT(notes("", {}).at(0).help, HasSubstr("dft-probe install"));
  EXPECT_THAT(notes("mpi,hdf5", {"MPIIO", "HDF5"}), IsEmpty());
}

TEST(Guarded, ALibraryIsKnownByTheTypeOfItsRecords) {
  const Report report = report_on({GuardedTrace()
                                       .setting("layers", "mpi,hdf5")
                                       .setting("uses", "hdf5")
                                       .typed(RecordType::mpi, "MPI_Init", "env", 2, 2, 400)
                                       .io("pwrite", "/d", 2, 510, 10, R"("ret":8)")
                                       .typed(RecordType::hdf5, "H5Dwrite", "h5d", 2, 500, 400)
                                       .span("main", 1, 1, 1000)
                                       .ended()});
  EXPECT_THAT(report.diagnostics, IsEmpty());
  EXPECT_THAT(details_text(report, Length::one_screen, {}),
              testing::ContainsRegex("HDF5 +[^ ]+ H5Dwrite"));
  EXPECT_THAT(details_text(report, Length::one_screen, {}),
              testing::ContainsRegex("MPI +[^ ]+ MPI_Init"));
}

TEST(Guarded, TracingIsRemarkedOnOnlyWhereItsRowLacksSome) {
  const auto remarks = [](long in_library) {
    GuardedTrace trace;
    trace.library("H5Dwrite", "HDF5", 2, 1, in_library);
    const Report report = report_on({trace.ended(1001, R"("dft_overhead_ns":300000)")});
    return fmt::to_string(fmt::join(report.remarks_on_time, ";"));
  };
  EXPECT_THAT(remarks(600), Not(HasSubstr("tracing")));
  EXPECT_THAT(remarks(900), HasSubstr("tracing took 300 us in all, 200 us of it"));
}

TEST(Guarded, TheShortListOfAWorkflowHasItsBusiestPrograms) {
  std::vector<std::string> traces;
  for (long step = 1; step <= 8; ++step) {
    const std::string tags = fmt::format(R"("ret":{})", 100 + step);
    traces.push_back(GuardedTrace().io("write", "/d", 1, 5, 10 * step, tags).ended());
  }
  const std::string text = details_text(report_on(traces), Length::one_screen, {});
  for (const char* written : {"105 B", "106 B", "107 B", "108 B"}) {
    EXPECT_THAT(text, HasSubstr(written));
  }
}

TEST(Calls, OnOneScreenAreThoseWithTheMostTime) {
  GuardedTrace trace;
  trace.io("fread", "/etc/settings", 2, 2, 1, R"("ret":900)");
  // Each of three tasks reaches its work through four wrappers, and only the first has bytes.
  trace.io("write", "/d", 7, 11, 1, R"("ret":9000)");
  for (long task = 0; task < 3; ++task) {
    for (int depth = 6; depth >= 2; --depth) {
      trace.span(fmt::format("task{}_{}", task, depth), depth, 10 + 300 * task, 200 - 40 * task);
    }
  }
  const std::string text =
      details_text(report_on({trace.span("main", 1, 1, 1000).ended()}), Length::one_screen, {});
  EXPECT_THAT(text, HasSubstr("task1_6"));
  EXPECT_THAT(text, HasSubstr("task2_6"));
  EXPECT_THAT(text, Not(HasSubstr("fread")));
}

TEST(Files, CostTheTimeOfTheLibraryCallsAboveThem) {
  const Report report = report_on({GuardedTrace()
                                       .io("pwrite", "/a", 1, 20, 30, R"("ret":8)")
                                       .io("pwrite", "/b", 1, 60, 10, R"("ret":8)")
                                       .library("MPI_File_write_at_all", "MPIIO", 1, 15, 100)
                                       .library("H5Dwrite", "HDF5", 1, 10, 400)
                                       .io("write", "/c", 1, 500, 50, R"("ret":8)")
                                       .library("H5Sclose", "HDF5", 1, 600, 40)
                                       .io("read", "/d", 1, 710, 5, R"("ret":8)")
                                       .span("visitor", 1, 720, 150)
                                       .library("H5Literate", "HDF5", 1, 700, 200)
                                       .ended()});
  std::map<std::string, Nanoseconds> times;
  for (const FileGroup& group : report.file_groups) {
    times[group.sum.path] = group.wall_time(any_operation) / 1000;
  }
  EXPECT_THAT(times, ElementsAre(Pair("/a", 300), Pair("/b", 100), Pair("/c", 50), Pair("/d", 5)));
}

TEST(Files, ThatThreadsWriteTogetherCostTheirTimeOnce) {
  GuardedTrace trace;
  trace.io("write", "/alone", 1, 600, 300, R"("ret":8)");
  for (int thread = 8; thread < 12; ++thread) {
    trace.on_thread(thread).io("write", fmt::format("/part{}", thread), 1, 100, 400, R"("ret":8)");
  }
  const Report report = report_on({trace.ended()});
  EXPECT_EQ(report.file_groups.at(0).sum.total_cost().time, 1'600'000);
  EXPECT_GE(report.file_groups.at(0).wall_time(any_operation), 400'000);
  EXPECT_LT(report.file_groups.at(0).wall_time(any_operation), 620'000);
  EXPECT_EQ(report.file_groups.at(1).wall_time(any_operation), 300'000);
}

TEST(Files, AreGroupedByNumberAndKeptApartFromLibraries) {
  std::vector<std::string> traces(3);
  for (int rank = 0; rank < 3; ++rank) {
    traces[rank] =
        GuardedTrace()
            .io("write", fmt::format("/run7/part.{:03}.h5", rank), 1, 5, 30, R"("ret":8)")
            .io("stat", "/run7/part.000.h5", 1, 40, 1, R"("ret":0)")
            .io("read", "/run7/mesh", 1, 50, 20, R"("ret":8)")
            .io("read", "/env/lib/python3.11/os.py", 1, 70, 90, R"("ret":8)")
            .io("read", "/etc/hosts", 1, 170, 90, R"("ret":8)")
            .ended();
  }
  std::vector<std::string> rows;
  for (const FileGroup& group : report_on(traces).file_groups) {
    rows.push_back(fmt::format("{} {} x{} {} {}", to_string(group.kind), group.sum.path,
                               group.sum.count, to_string(group.sharing), group.processes));
  }
  EXPECT_THAT(rows,
              ElementsAre("data /run7/part.*.h5 x3 per-process 3", "data /run7/mesh x1 shared 3",
                          "library /env/lib/python3.11/os.py x1 shared 3",
                          "system /etc/hosts x1 shared 3"));
}

TEST(Files, TheLastRowCountsFoldersAndMissingPathsApart) {
  const Report report =
      report_on({GuardedTrace()
                     .io("read", "/etc/app/settings", 1, 5, 1, R"("ret":8)")
                     .io("stat", "/etc/app", 1, 10, 1, R"("ret":0)")
                     .io("opendir", "/etc/other", 1, 15, 1, R"("ret":3)")
                     .io("opendir", "/etc/absent", 1, 20, 1, R"("ret":-1,"errno":2)")
                     .io("open", "/etc/forbidden", 1, 25, 1, R"("ret":-1,"errno":13)")
                     .ended()});
  EXPECT_THAT(details_text(report, Length::one_screen, {}),
              HasSubstr("  2 files  + 2 folders, 1 missing path\n"));
}

TEST(Files, BeyondTheLimitArePooledWithoutLosingAny) {
  FileTable table;
  const std::size_t count = 3 * FileTable::most_files;
  for (std::size_t index = 0; index < count; ++index) {
    std::string name = std::to_string(index);
    // Half of them are not numbered, and each of those has a folder of its own.
    if (index % 2 != 0) {
      std::transform(name.begin(), name.end(), name.begin(), [](char digit) { return digit + 49; });
    }
    table[table.add("/d/" + name + "/f")].costs[{0, Operation::write}] += {1, 1, 10};
  }
  table.finish();
  const File sum = sum_of_kind(group_files(table), FileKind::data);
  EXPECT_EQ(std::pair(sum.count, sum.total_cost().bytes), std::pair(count, 10 * count));
  EXPECT_LT(table.files().size(), FileTable::most_files + 5'000);
}

TEST(Files, ThatDoNotFitTheScreenAreSummed) {
  GuardedTrace trace;
  long start = 0;
  for (const char* path : {"/a", "/b", "/c", "/d", "/e", "/f"}) {
    start += 10;
    trace.io("write", path, 1, start, 1, R"("ret":100)");
  }
  EXPECT_THAT(details_text(report_on({trace.ended()}), Length::one_screen, {}),
              testing::ContainsRegex(R"(200 B +2 .*\(more data\) +2 files)"));
}

// Each diagnostic of a report on one trace, with its help.
std::string notes_on(const GuardedTrace& trace) {
  std::string text;
  for (const Diagnostic& each : report_on({trace.ended()}).diagnostics) {
    text += fmt::format("[{}] {}: {}\n", each.kind().name, each.message, each.help);
  }
  return text;
}

TEST(Notes, SayWhyALibrarysCallsAreMissing) {
  const auto with_hdf5 = [] { return GuardedTrace().setting("uses", "hdf5"); };
  EXPECT_THAT(notes_on(with_hdf5()), HasSubstr("without that support"));
  EXPECT_THAT(notes_on(with_hdf5().setting("exe", "/usr/bin/python3")), HasSubstr("build h5py"));
  EXPECT_THAT(notes_on(with_hdf5().setting("unused_core", "mpi")),
              HasSubstr("without that support"));
  GuardedTrace trace = with_hdf5().setting("unused_core", "mpi,hdf5");
  EXPECT_THAT(notes_on(trace), HasSubstr("for another MPI or HDF5"));
  EXPECT_THAT(notes_on(trace.setting("late_library", "/lib/libhdf5.so.103")),
              HasSubstr("`env LD_PRELOAD=/lib/libhdf5.so.103`"));
}

TEST(Notes, AdviseAnnotatingFortranOnlyIfItHasNoSpans) {
  GuardedTrace trace = GuardedTrace().setting("uses", "fortran_mpiio");
  EXPECT_THAT(notes_on(trace), HasSubstr("--annotate"));
  EXPECT_THAT(notes_on(trace.add("solve", "FORTRAN_APP", 1, 10, 50)),
              testing::AllOf(HasSubstr("[fortran-mpi-io]"), Not(HasSubstr("--annotate"))));
}

TEST(Notes, SayThatOnlyHdf5sMpiCallsAreSeenFromFortran) {
  GuardedTrace trace;
  trace.library("MPI_Barrier", "MPI", 2, 30, 10)
      .library("H5Fclose", "HDF5", 2, 20, 30)
      .add("save", "FORTRAN_APP", 1, 10, 50);
  EXPECT_THAT(notes_on(trace), HasSubstr("[fortran-mpi]"));
  EXPECT_THAT(notes_on(trace.library("MPI_Finalize", "MPI", 1, 70, 10)),
              Not(HasSubstr("[fortran-mpi]")));
}

TEST(Python, GetsNoHintsThatAreForCompiledCode) {
  const auto text_for = [](std::string_view category) {
    GuardedTrace trace;
    trace.io("write", "/d", 2, 20, 5000, R"("ret":2000,"dft_cnt":2000,"dft_until":5020)")
        .add("store", category, 1, 10, 6000);
    return details_text(report_on({trace.ended(20'000)}), Length::one_screen, {});
  };
  EXPECT_THAT(text_for("C_APP"), testing::AllOf(HasSubstr("--source"), HasSubstr("MPI_Init")));
  EXPECT_THAT(text_for("app"), testing::AllOf(HasSubstr("small-requests in store"),
                                              HasSubstr("imports"), Not(HasSubstr("--source"))));
}

TEST(Requests, FallIntoDarshansBuckets) {
  Requests requests;
  for (const std::uint64_t size :
       {0, 100, 101, 1024, 1025, 1 << 20, (1 << 20) + 1, (1 << 30) + 1}) {
    requests.add(1, size);
  }
  EXPECT_THAT(requests.by_size, ElementsAre(2, 2, 1, 0, 1, 1, 0, 0, 0, 1));
}

TEST(Timeline, ShowsThePhasesAndOneBusyRankAmongMany) {
  std::vector<std::string> traces;
  for (int rank = 0; rank < 300; ++rank) {
    GuardedTrace trace;
    trace.setting("rank", std::to_string(rank))
        .io("write", "/d", 1, 200, 150, R"("ret":9000,"dft_cnt":9,"dft_until":500)");
    if (rank == 151) trace.io("read", "/d", 1, 700, 200, R"("ret":500000)");
    traces.push_back(trace.ended());
  }
  const Timeline timeline = report_on(traces).timeline;
  ASSERT_EQ(timeline.rows.size(), 100);
  const std::size_t cell = timeline.grid.cell_at(800'000);
  EXPECT_EQ(timeline.rows[50].label, "ranks 150-152");
  EXPECT_EQ(timeline.rows[50].bytes_read[cell], timeline.total.bytes_read[cell]);
  EXPECT_EQ(timeline.rows[49].bytes_read[cell], 0);
  std::vector<std::string> phases;
  for (const RunPhase& phase : timeline.phases) {
    phases.push_back(fmt::format("{} {}", to_string(phase.kind), (phase.start + 50'000) / 100'000));
  }
  EXPECT_THAT(phases,
              ElementsAre("little I/O 0", "write 2", "little I/O 5", "read 7", "little I/O 9"));
}

// Each call is "read PATH" or "write PATH".
Report report_on_calls(const std::vector<std::string>& calls) {
  GuardedTrace trace;
  long start = 0;
  for (const std::string& call : calls) {
    const std::size_t space = call.find(' ');
    start += 10;
    trace.io(call.substr(0, space), call.substr(space + 1), 1, start, 5, R"("ret":8)");
  }
  return report_on({trace.ended()});
}

// "BASELINE_PATH=PATH" for each pair, and the one path for any other file.
std::set<std::string> file_pairs(const std::vector<std::string>& before,
                                 const std::vector<std::string>& after) {
  std::set<std::string> rows;
  for (const Change& change : compare(report_on_calls(before), report_on_calls(after)).by_file) {
    rows.insert(change.baseline_name.empty() ? change.name
                                             : change.baseline_name + "=" + change.name);
  }
  return rows;
}

TEST(Comparison, PairsFilesWhoseFoldersOrNamesDiffer) {
  EXPECT_THAT(file_pairs({"write /old/a/out", "write /old/b/out"},
                         {"write /new/b/out", "write /new/a/out"}),
              ElementsAre("/old/a/out=/new/a/out", "/old/b/out=/new/b/out"));
  EXPECT_THAT(file_pairs({"read /mesh", "write /slow.nc", "write /slow.log"},
                         {"read /grid", "write /fast.log", "write /fast.nc"}),
              ElementsAre("/mesh=/grid", "/slow.log=/fast.log", "/slow.nc=/fast.nc"));
  EXPECT_THAT(file_pairs({"write /a"}, {"write /b", "read /b"}), ElementsAre("/a=/b"));
}

TEST(Comparison, LeavesFilesUnpairedWhereThatIsInDoubt) {
  EXPECT_THAT(file_pairs({"write /a", "write /b"}, {"write /c"}), ElementsAre("/a", "/b", "/c"));
  EXPECT_THAT(file_pairs({"write /out", "read /a"}, {"write /out", "write /b"}),
              ElementsAre("/a", "/b", "/out=/out"));
}

TEST(Comparison, PoolsTheManyFilesThatCostLittle) {
  std::vector<std::string> calls;
  for (char first = 'g'; first <= 'z'; ++first) {
    for (char second = 'g'; second <= 'z'; ++second) {
      calls.push_back(fmt::format("write /out/{}{}", first, second));
    }
  }
  const Comparison comparison =
      compare(report_on_calls(calls), report_on_calls(std::vector<std::string>(9, "write /all")));
  ASSERT_EQ(comparison.by_file.size(), 2);
  EXPECT_EQ(comparison.by_file[0].name, "(400 other paths)");
  EXPECT_EQ(comparison.by_file[0].before.bytes, 3200);
  EXPECT_EQ(comparison.by_file[1].name, "/all");
}

TEST(Comparison, GivesMeansOnlyIfEqualProcessesDidTheWork) {
  const auto change_in_work = [](bool forks) {
    const auto run = [forks](long work) {
      const std::string trace = GuardedTrace().span("work", 1, 1, work).ended();
      Report report = report_on({trace, trace});
      report.profile.processes[1].summary.forked = forks;
      return report;
    };
    Report report = run(100);
    report.comparison = compare(run(400), report);
    EXPECT_THAT(details_text(report, Length::one_screen, {}),
                HasSubstr(forks ? "are sums over" : "are means over"));
    return report.comparison->by_function.at(0).time_change();
  };
  EXPECT_EQ(change_in_work(/*forks=*/false), -300e3);
  EXPECT_EQ(change_in_work(/*forks=*/true), -600e3);
}

TEST(Comparison, PutsTheLargestChangeFirstAndMeetsFilesAcrossFolders) {
  const auto run = [](const std::string& folder, long write_time, long solve_time) {
    return report_on({GuardedTrace()
                          .io("write", folder + "/out", 1, 5, write_time, R"("ret":8)")
                          .span("solve", 1, 500, solve_time)
                          .ended()});
  };
  const Comparison comparison = compare(run("/old", 400, 100), run("/new", 100, 150));
  std::vector<std::pair<std::string, double>> changes;
  for (const auto* list : {&comparison.by_function, &comparison.by_file}) {
    for (const Change& change : *list) changes.emplace_back(change.name, change.time_change());
  }
  EXPECT_THAT(changes,
              ElementsAre(Pair("write", -300e3), Pair("solve", 50e3), Pair("/new/out", -300e3)));
}

}  // namespace
}  // namespace dft::report
