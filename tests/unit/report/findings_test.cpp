// Each finding, on traces that have its pattern and on traces that only look as if they had.
#include <gmock/gmock.h>

#include "guarded_trace.h"

namespace dft::report {
namespace {

using dftracer::RecordType;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Findings, ARankThatRemovesTheFileForAllIsNoStraggler) {
  const auto findings = [](const char* slow_call) {
    std::vector<std::string> traces;
    for (int rank = 0; rank < 3; ++rank) {
      GuardedTrace trace;
      trace.setting("rank", std::to_string(rank)).io("write", "/d", 1, 5, 1000, R"("ret":99999)");
      if (rank == 0) trace.io(slow_call, "/d", 1, 2000, 500'000, R"("ret":0)");
      traces.push_back(trace.ended(600'000));
    }
    return report_on(traces).findings;
  };
  EXPECT_THAT(findings("unlink"), IsEmpty());
  EXPECT_EQ(findings("fsync").at(0).name, "straggler");
}

TEST(Findings, SmallRequestsAreFoundWhereTheLibraryAboveThemTakesTheTime) {
  GuardedTrace trace;
  for (long start = 10; start < 200'000; start += 100) {
    trace.io("pwrite", "/d", 1, start + 50, 1, R"("ret":8192)")
        .library("H5Dwrite", "HDF5", 1, start, 90);
  }
  const Finding finding = report_on({trace.ended(200'100)}).findings.at(0);
  EXPECT_EQ(finding.name, "small-requests");
  EXPECT_EQ(finding.cost, 180'000'000);
}

TEST(Findings, OneOfTwoRanksIsAStragglerIfTheOthersWaitIsRecorded) {
  std::vector<std::string> traces;
  for (const long rank : {0, 1}) {
    const long work = rank == 0 ? 1000 : 500'000;
    traces.push_back(
        GuardedTrace()
            .setting("rank", std::to_string(rank))
            .typed(RecordType::mpi, "MPI_Barrier", "collective", 2, work, 501'000 - work)
            .span("main", 1, 1, 502'000)
            .ended(502'001));
  }
  EXPECT_THAT(report_on(traces).findings.at(0).message, HasSubstr("rank 1 took 501 ms"));
}

GuardedTrace trace_of_rank(int rank) {
  return GuardedTrace().setting("rank", std::to_string(rank));
}

// "NAME in FUNCTION" for each finding.
std::vector<std::string> findings_in(const std::vector<std::string>& traces) {
  const Report report = report_on(traces);
  std::vector<std::string> found;
  found.reserve(report.findings.size());
  for (const Finding& finding : report.findings) {
    found.push_back(
        fmt::format("{} in {}", finding.name, report.profile.function_name(finding.function)));
  }
  return found;
}

TEST(Stragglers, AllRanksAreMeasuredAlikeIfOnlyOneHasMpiCalls) {
  for (const char* category : {"C_APP", "FORTRAN_APP"}) {
    GuardedTrace first = trace_of_rank(0);
    first.library("MPI_Comm_set_attr", "MPI", 2, 11, 5).library("H5open", "HDF5", 2, 10, 50);
    EXPECT_THAT(findings_in({first.add("main", category, 1, 1, 300'000).ended(300'001),
                             trace_of_rank(1).add("main", category, 1, 1, 300'000).ended(300'001)}),
                IsEmpty());
  }
}

TEST(Stragglers, AFortranRankThatWaitsIsNone) {
  for (const int ranks : {2, 4}) {
    std::vector<std::string> traces;
    for (int rank = 0; rank < ranks; ++rank) {
      // The last rank has nothing to write, and goes straight to the barrier.
      const long writing = rank == ranks - 1 ? 1000 : 400'000;
      traces.push_back(trace_of_rank(rank)
                           .library("MPI_Bcast", "MPI", 1, 11, 5)
                           .library("H5Dwrite", "HDF5", 1, 10, writing)
                           .add("finish", "FORTRAN_APP", 1, 20 + writing, 401'000 - writing)
                           .ended(402'000));
    }
    EXPECT_THAT(findings_in(traces), IsEmpty());
  }
}

TEST(Stragglers, WithoutMpiCallsTheTagsMustTellWorkFromWaiting) {
  // Rank 2 is long in `first`, and the others in `second`.
  const auto findings = [](const char* first_tag, const char* second_tag) {
    std::vector<std::string> traces;
    for (int rank = 0; rank < 3; ++rank) {
      const long first = rank == 2 ? 400'000 : 1000;
      traces.push_back(trace_of_rank(rank)
                           .span("first", 1, 1, first, fmt::format(R"("comp":"{}")", first_tag))
                           .span("second", 1, 2 + first, 401'000 - first,
                                 fmt::format(R"("comp":"{}")", second_tag))
                           .ended(402'000));
    }
    return findings_in(traces);
  };
  EXPECT_THAT(findings("cpu", "comm"), ElementsAre("straggler in first"));
  EXPECT_THAT(findings("cpu", "cpu"), IsEmpty());
  EXPECT_THAT(findings("io", "comm"), IsEmpty());
  EXPECT_THAT(findings("comm", "cpu"), IsEmpty());
  EXPECT_THAT(findings("", ""), IsEmpty());
}

TEST(Stragglers, RanksWithDifferentTasksOfOneLengthAreNone) {
  const auto rank_in = [](int rank, const char* task) {
    return trace_of_rank(rank)
        .span(task, 1, 1, 400'000)
        .library("MPI_Barrier", "MPI", 1, 400'010, 5)
        .ended(401'000);
  };
  EXPECT_THAT(findings_in({rank_in(0, "ocean"), rank_in(1, "atmosphere")}), IsEmpty());
}

// A run of one second, of which the function takes `time`. It opens a file and writes the bytes.
std::string run_with_writer(GuardedTrace trace, const char* function, long time, long bytes) {
  // MPI-IO also writes a few bytes to a file of its own.
  return trace.io("write", "/d.lock", 2, 2, 5, R"("ret":4)")
      .io("pwrite", "/d", 2, 10, 1000, fmt::format(R"("ret":{})", bytes))
      .add(function, "FORTRAN_APP", 1, 1, time)
      .ended(1'000'001);
}

TEST(TimeAroundIo, IsFoundOnlyInASlowFunctionWhoseJobIsIo) {
  const auto findings = [](const char* function, long time, long bytes) {
    return findings_in({run_with_writer(GuardedTrace(), function, time, bytes)});
  };
  EXPECT_THAT(findings("out::write_field", 400'000, 4 << 20),
              ElementsAre("time-around-io in out::write_field"));
  EXPECT_THAT(findings("doSaveState", 400'000, 4 << 20),
              ElementsAre("time-around-io in doSaveState"));
  for (const char* function : {"solve", "output::spread", "solve_and_write", "ionize"}) {
    EXPECT_THAT(findings(function, 400'000, 4 << 20), IsEmpty()) << function;
  }
  EXPECT_THAT(findings("write_field", 150'000, 4 << 20), IsEmpty());
  EXPECT_THAT(findings("write_field", 400'000, 4 << 10), IsEmpty());
  EXPECT_THAT(findings("write_field", 400'000, 400 << 20), IsEmpty());
}

TEST(TimeAroundIo, InUnrecordedMpiIoIsThatOfTheRankWhichWaitsLeast) {
  const auto run = [](long second_time) {
    const auto rank_with = [](int rank, long time) {
      return run_with_writer(
          trace_of_rank(rank).setting("uses", dftracer::io_library::fortran_mpi_io), "write_field",
          time, 4 << 20);
    };
    return report_on({rank_with(0, 600'000), rank_with(1, second_time)});
  };
  EXPECT_THAT(run(5000).findings, IsEmpty());
  const Finding finding = run(401'005).findings.at(0);
  EXPECT_EQ(finding.cost, 400'000'000);
  EXPECT_EQ(
      finding.message,
      "it moved 8.00 MiB; the time is its own or MPI-IO's, and may hold waits for other ranks");
}

TEST(SmallFiles, AreFoundWhateverTheirNames) {
  const auto findings = [](const char* call, int count, long bytes, long run_time) {
    GuardedTrace trace;
    for (int index = 0; index < count; ++index) {
      const std::string path = fmt::format("/out/store/{:c}/{:c}{:c}", 'g' + index % 20,
                                           'g' + index / 20 % 20, 'g' + index / 400);
      trace.io(call, path, 1, 10L * (index + 1), 5, fmt::format(R"("ret":{})", bytes));
    }
    return report_on({trace.ended(run_time)}).findings;
  };
  const Finding finding = findings("write", 1200, 5120, 10'000'000).at(0);
  EXPECT_EQ(std::tuple(finding.name, finding.path, finding.message, finding.cost),
            std::tuple("many-small-files", "/out/store/",
                       "1,200 files written, with 5.00 KiB each on average", 6'000'000));
  EXPECT_EQ(findings("read", 1200, 5120, 20'000).at(0).name, "many-small-files");
  EXPECT_THAT(findings("read", 1200, 5120, 10'000'000), IsEmpty());
  EXPECT_THAT(findings("write", 900, 5120, 20'000), IsEmpty());
  EXPECT_THAT(findings("write", 1200, 1 << 20, 20'000), IsEmpty());
}

TEST(SmallRequests, GetAdviceForTheInterfaceThatMadeThem) {
  const auto advice = [](GuardedTrace trace, const char* call, const char* api,
                         const char* caller) {
    trace.io("open", "/d", 2, 2, 1, R"("ret":3)")
        .add(call, api, 2, 10, 5000, R"("fhash":"/d","ret":64000,"dft_cnt":1000,"dft_until":9000)")
        .add("put", caller, 1, 1, 9500);
    return std::string(report_on({trace.ended(10'000)}).findings.at(0).help);
  };
  const GuardedTrace plain;
  const GuardedTrace with_hdf5 = GuardedTrace().setting("uses", "hdf5");
  EXPECT_EQ(advice(plain, "write", "POSIX", "C_APP"), "gather them into requests of 1 MiB or more");
  EXPECT_THAT(advice(plain, "write", "POSIX", "FORTRAN_APP"), HasSubstr("whole arrays"));
  EXPECT_THAT(advice(with_hdf5, "pwrite", "POSIX", "C_APP"), HasSubstr("chunks"));
  EXPECT_THAT(advice(with_hdf5, "fwrite", "STDIO", "C_APP"), HasSubstr("setvbuf"));
  EXPECT_THAT(advice(GuardedTrace().setting("uses", "mpiio"), "pwrite", "POSIX", "C_APP"),
              HasSubstr("collective"));
  // The trace cannot tell which of the two wrote this file.
  const GuardedTrace with_both = GuardedTrace().setting("uses", "hdf5").setting("uses", "mpiio");
  EXPECT_THAT(advice(with_both, "pwrite", "POSIX", "C_APP"), HasSubstr("MPI-IO or HDF5"));
}

}  // namespace
}  // namespace dft::report
