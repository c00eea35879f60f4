// The run's I/O over time: a heat map of ranks against time, and the phases that it shows.
//
// It adds up the activity of the processes on one grid of at most 200 cells, and so shows nothing
// that is briefer than a cell. The clocks of different hosts are taken to agree.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "report/profile/profile.h"

namespace dft::report {

// The bytes in each cell of the timeline's grid.
struct TimelineRow {
  std::string label;  // "rank 3", "ranks 32-63"
  std::size_t ranks = 1;
  std::vector<double> bytes_read{};
  std::vector<double> bytes_written{};
};

enum class PhaseKind { little_io, read, write, read_and_write, metadata };

std::string_view to_string(PhaseKind kind);

struct RunPhase {
  PhaseKind kind = PhaseKind::little_io;
  Nanoseconds start = 0;  // From the run's start.
  Nanoseconds duration = 0;
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;

  double bandwidth() const;
};

struct Timeline {
  static constexpr std::size_t most_rows = 128;

  TimeGrid grid{};
  // A row of several ranks has the bytes of the busiest in each cell, so that one odd rank among
  // thousands still shows.
  std::vector<TimelineRow> rows{};
  TimelineRow total{};
  std::vector<RunPhase> phases{};
};

// The processes must be sorted by rank. Those of one rank share a row.
Timeline make_timeline(const std::vector<ProcessProfile>& processes, Nanoseconds start,
                       Nanoseconds end);

}  // namespace dft::report
