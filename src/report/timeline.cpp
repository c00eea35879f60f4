#include "report/timeline.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/units.h"

namespace dft::report {
namespace {

// The processes of one rank, or one process that has no rank.
using Lane = std::vector<const Rank*>;

std::vector<Lane> lanes_of(const std::vector<Rank>& ranks) {
  std::vector<Lane> lanes;
  for (const Rank& rank : ranks) {
    const bool same_rank = !lanes.empty() && rank.process.rank &&
                           rank.process.rank == lanes.back().back()->process.rank;
    if (!same_rank) lanes.emplace_back();
    lanes.back().push_back(&rank);
  }
  return lanes;
}

std::vector<Activity::Cell> cells_of(const Lane& lane, const TimeGrid& grid) {
  std::vector<Activity::Cell> cells(grid.size());
  for (const Rank* rank : lane) {
    const Activity& activity = rank->activity;
    for (std::size_t index = 0; index < activity.cells.size(); ++index) {
      Activity::Cell& cell = cells[grid.cell_at(activity.grid.start_of(index))];
      cell.bytes_read += activity.cells[index].bytes_read;
      cell.bytes_written += activity.cells[index].bytes_written;
      cell.io_time += activity.cells[index].io_time;
    }
  }
  return cells;
}

std::string row_label(const trace::Process& first, const trace::Process& last) {
  if (&first == &last) return first.label();
  if (first.rank && last.rank) return fmt::format("ranks {}-{}", *first.rank, *last.rank);
  return fmt::format("{} to {}", first.label(), last.label());
}

TimelineRow empty_row(std::string label, std::size_t ranks, const TimeGrid& grid) {
  return {std::move(label), ranks, std::vector<double>(grid.size()),
          std::vector<double>(grid.size())};
}

// `io_share` is the part of the time that the busiest rank spent in I/O calls.
PhaseKind kind_of_cell(double io_share, double bytes_read, double bytes_written) {
  constexpr double least_io_share = 0.1;
  constexpr double dominance = 4;
  if (io_share < least_io_share) return PhaseKind::little_io;
  if (bytes_written > dominance * bytes_read) return PhaseKind::write;
  if (bytes_read > dominance * bytes_written) return PhaseKind::read;
  return bytes_read > 0 ? PhaseKind::read_and_write : PhaseKind::metadata;
}

// Neighbouring cells of one kind make a phase. What would make a phase of a cell or two, and moves
// next to none of the run's bytes or lies where two phases meet, joins the phase before it.
std::vector<RunPhase> find_phases(const Timeline& timeline,
                                  const std::vector<double>& most_io_time) {
  const TimeGrid& grid = timeline.grid;
  const auto& [label, ranks, read, written] = timeline.total;
  std::vector<PhaseKind> kinds;
  double all_bytes = 0;
  for (std::size_t cell = 0; cell < grid.size(); ++cell) {
    const double io_share = most_io_time[cell] / static_cast<double>(grid.cell_width());
    kinds.push_back(kind_of_cell(io_share, read[cell], written[cell]));
    all_bytes += read[cell] + written[cell];
  }

  std::vector<RunPhase> phases;
  for (std::size_t first = 0, after = 0; first < kinds.size(); first = after) {
    double bytes_read = 0;
    double bytes_written = 0;
    for (; after < kinds.size() && kinds[after] == kinds[first]; ++after) {
      bytes_read += read[after];
      bytes_written += written[after];
    }
    const bool one_way = kinds[first] == PhaseKind::read || kinds[first] == PhaseKind::write;
    const bool negligible =
        after - first <= 2 && (!one_way || bytes_read + bytes_written < all_bytes / 200);
    if (phases.empty()) {
      phases.push_back({negligible ? PhaseKind::little_io : kinds[first]});
    } else if (!negligible && kinds[first] != phases.back().kind) {
      phases.push_back({kinds[first], grid.start_of(first) - grid.start()});
    }
    RunPhase& phase = phases.back();
    phase.duration = grid.start_of(after) - grid.start() - phase.start;
    phase.bytes_read += rounded(bytes_read);
    phase.bytes_written += rounded(bytes_written);
  }
  return phases;
}

}  // namespace

std::string_view to_string(PhaseKind kind) {
  switch (kind) {
    case PhaseKind::read:
      return "read";
    case PhaseKind::write:
      return "write";
    case PhaseKind::read_and_write:
      return "read and write";
    case PhaseKind::metadata:
      return "metadata";
    case PhaseKind::little_io:
      break;
  }
  return "little I/O";
}

double RunPhase::bandwidth() const { return 1e9 * ratio_of(bytes_read + bytes_written, duration); }

Timeline make_timeline(const std::vector<Rank>& ranks, Nanoseconds start, Nanoseconds end) {
  const std::vector<Lane> lanes = lanes_of(ranks);
  Timeline timeline{TimeGrid(start, end)};
  const TimeGrid& grid = timeline.grid;
  timeline.total = empty_row("all", lanes.size(), grid);
  std::vector<double> most_io_time(grid.size());

  const std::size_t lanes_in_a_row = (lanes.size() + Timeline::most_rows - 1) / Timeline::most_rows;
  for (std::size_t first = 0; first < lanes.size(); first += lanes_in_a_row) {
    const std::size_t after = std::min(first + lanes_in_a_row, lanes.size());
    TimelineRow row =
        empty_row(row_label(lanes[first].front()->process, lanes[after - 1].front()->process),
                  after - first, grid);
    for (std::size_t lane = first; lane < after; ++lane) {
      const std::vector<Activity::Cell> cells = cells_of(lanes[lane], grid);
      for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        row.bytes_read[cell] = std::max<double>(row.bytes_read[cell], cells[cell].bytes_read);
        row.bytes_written[cell] =
            std::max<double>(row.bytes_written[cell], cells[cell].bytes_written);
        timeline.total.bytes_read[cell] += cells[cell].bytes_read;
        timeline.total.bytes_written[cell] += cells[cell].bytes_written;
        most_io_time[cell] = std::max<double>(most_io_time[cell], cells[cell].io_time);
      }
    }
    timeline.rows.push_back(std::move(row));
  }
  if (end > start) timeline.phases = find_phases(timeline, most_io_time);
  return timeline;
}

}  // namespace dft::report
