#include "report/build_report.h"

#include <gmock/gmock.h>
#include <pty.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "../trace/samples.h"
#include "report/output/progress.h"
#include "support/units.h"

namespace dft::report {
namespace {

using testing::ElementsAre;

// Times are in seconds.
trace::Process process_at(Nanoseconds start, Nanoseconds end,
                          std::optional<std::uint32_t> rank = {}) {
  trace::Process process;
  process.start = start * 1'000'000'000;
  process.end = end * 1'000'000'000;
  process.rank = rank;
  return process;
}

std::vector<std::size_t> run_sizes(const std::vector<trace::Process>& processes) {
  std::vector<const trace::Process*> pointers;
  pointers.reserve(processes.size());
  for (const auto& process : processes) pointers.push_back(&process);
  std::vector<std::size_t> sizes;
  for (const auto& run : find_runs(pointers)) sizes.push_back(run.members.size());
  return sizes;
}

TEST(Runs, AreToldApartByTimeAndRank) {
  EXPECT_THAT(run_sizes({process_at(1, 9), process_at(2, 3), process_at(5, 6), process_at(10, 11)}),
              ElementsAre(3, 1));
  EXPECT_THAT(run_sizes({process_at(1, 2, 0), process_at(3, 4, 1), process_at(5, 6, 0)}),
              ElementsAre(2, 1));
  EXPECT_THAT(run_sizes({process_at(1, 2, 0), process_at(300, 301, 1)}), ElementsAre(1, 1));
  EXPECT_THAT(run_sizes({process_at(1, 2, 0), process_at(3, 6, 1), process_at(4, 6, 0)}),
              ElementsAre(1, 2));
}

TEST(Runs, AnIdSettlesWhatBelongsTogether) {
  std::vector processes{process_at(1, 5, 0), process_at(500, 501, 0), process_at(2, 3, 1)};
  processes[0].run = processes[1].run = "workflow";
  processes[2].run = "other";
  EXPECT_THAT(run_sizes(processes), ElementsAre(2, 1));
}

TEST(Runs, AnEmptyFileJoinsTheRunOfItsAge) {
  samples::Folder folder;
  std::vector processes{process_at(1, 2), process_at(0, 0)};
  for (auto& process : processes) process.file = folder.add("");
  EXPECT_THAT(run_sizes(processes), ElementsAre(2));
  last_write_time(processes[1].file, last_write_time(processes[1].file) + std::chrono::hours(1));
  EXPECT_THAT(run_sizes(processes), ElementsAre(1, 1));
}

TEST(Coverage, NamesakesAreToldApartByCompOrNotAtAll) {
  const auto coverage = match_annotations({{"unbuilt", "0.c", 1},
                                           {"init", "a.c", 1, "io"},
                                           {"init", "b.c", 1, "mem"},
                                           {"run", "a.c", 9},
                                           {"run", "b.c", 9},
                                           {"open", "a.c", 20}},
                                          {{{"init", "C_APP", "io"}, {2}},
                                           {{"run<int>", "CPP_APP", ""}, {3}},
                                           {{"open", "POSIX", ""}, {1}},
                                           {{"new", "C_APP", ""}, {1}}});
  std::string listed;
  for (const auto& each : coverage.annotations) {
    listed += fmt::format("{}:{} {}, ", each.file, each.name, to_string(each.firing));
  }
  EXPECT_EQ(listed,
            "a.c:open never, b.c:init never, 0.c:unbuilt never, a.c:run ambiguous, b.c:run "
            "ambiguous, a.c:init fired, ");
  EXPECT_EQ(coverage.silent_files, 1);
  EXPECT_THAT(coverage.not_in_source, ElementsAre("new"));
}

TEST(Units, KeepThreeFigures) {
  EXPECT_EQ(duration_text(999), "999 ns");
  EXPECT_EQ(duration_text(999'600), "1.00 ms");
  EXPECT_EQ(duration_text(7'200'000'000'000), "7200 s");
  EXPECT_EQ(bytes_text(48 << 10), "48.0 KiB");
  EXPECT_EQ(bytes_text(std::uint64_t{5} << 30), "5.00 GiB");
}

TEST(ProgressBar, ShowsOnATerminalOnceTheWorkIsLongAndThenGoes) {
  setenv("TERM", "xterm", 1);
  int screen = -1;
  int terminal = -1;
  ASSERT_EQ(openpty(&screen, &terminal, nullptr, nullptr, nullptr), 0);
  std::FILE* stream = fdopen(terminal, "w");
  std::FILE* file = std::tmpfile();
  {
    ProgressBar shown(stream, "reading", 100);
    ProgressBar hidden(file, "reading", 100);
    std::this_thread::sleep_for(std::chrono::milliseconds(260));
    shown.advance(50);
    hidden.advance(50);
  }
  EXPECT_EQ(std::ftell(file), 0);
  std::fclose(file);
  std::fclose(stream);
  std::array<char, 200> text{};
  EXPECT_GT(read(screen, text.data(), text.size() - 1), 0);
  EXPECT_STREQ(text.data(), "\rreading [###############               ]  50% of 100 B\r\033[K");
  close(screen);
}

}  // namespace
}  // namespace dft::report
