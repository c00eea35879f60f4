// The run's I/O over time: a heat map of ranks against time, and the phases that it shows.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/profile/profile.h"

namespace dft::report {

// Bytes in each cell of the timeline's grid.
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
  // A row of several ranks has, in each cell, the bytes of the busiest, so that one odd rank among
  // thousands shows.
  std::vector<TimelineRow> rows{};
  TimelineRow total{};
  std::vector<RunPhase> phases{};
};

// `ranks` are in the order of their rows. The processes of one rank share a row.
Timeline make_timeline(const std::vector<Rank>& ranks, Nanoseconds start, Nanoseconds end);

}  // namespace dft::report
