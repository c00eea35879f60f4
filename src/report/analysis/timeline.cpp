#include "report/analysis/timeline.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/units.h"

namespace dft::report {
namespace {

// The processes of one rank, or a single process that has no rank.
using RankProcesses = std::vector<const ProcessProfile*>;

std::vector<RankProcesses> group_by_rank(const std::vector<ProcessProfile>& processes) {
  std::vector<RankProcesses> ranks;
  std::optional<std::uint32_t> previous;
  for (const ProcessProfile& process : processes) {
    if (!process.summary.rank || process.summary.rank != previous) ranks.emplace_back();
    ranks.back().push_back(&process);
    previous = process.summary.rank;
  }
  return ranks;
}

std::vector<Activity::Cell> cells_of(const RankProcesses& rank, const TimeGrid& grid) {
  std::vector<Activity::Cell> cells(grid.size());
  for (const ProcessProfile* process : rank) {
    const Activity& activity = process->activity;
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
  const std::vector<double> zeros(grid.size());
  return {std::move(label), ranks, zeros, zeros};
}

// Adds one rank to the timeline's last row and to its total.
void add_rank(const std::vector<Activity::Cell>& cells, Timeline& timeline,
              std::vector<double>& most_io_time) {
  TimelineRow& row = timeline.rows.back();
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const Activity::Cell& cell = cells[index];
    row.bytes_read[index] = std::max<double>(row.bytes_read[index], cell.bytes_read);
    row.bytes_written[index] = std::max<double>(row.bytes_written[index], cell.bytes_written);
    timeline.total.bytes_read[index] += cell.bytes_read;
    timeline.total.bytes_written[index] += cell.bytes_written;
    most_io_time[index] = std::max<double>(most_io_time[index], cell.io_time);
  }
}

// `io_share` is the part of the cell that the busiest rank spent in I/O calls.
PhaseKind kind_of_cell(double io_share, double bytes_read, double bytes_written) {
  constexpr double least_io_share = 0.1;
  constexpr double dominance = 4;
  if (io_share < least_io_share) return PhaseKind::little_io;
  if (bytes_written > dominance * bytes_read) return PhaseKind::write;
  if (bytes_read > dominance * bytes_written) return PhaseKind::read;
  return bytes_read > 0 ? PhaseKind::read_and_write : PhaseKind::metadata;
}

// Neighbouring cells of one kind.
struct Stretch {
  PhaseKind kind;
  std::size_t first_cell;
  std::size_t cells = 0;
  double bytes_read = 0;
  double bytes_written = 0;
};

std::vector<Stretch> find_stretches(const Timeline& timeline,
                                    const std::vector<double>& most_io_time) {
  const auto cell_width = static_cast<double>(timeline.grid.cell_width());
  std::vector<Stretch> stretches;
  for (std::size_t cell = 0; cell < timeline.grid.size(); ++cell) {
    const double read = timeline.total.bytes_read[cell];
    const double written = timeline.total.bytes_written[cell];
    const PhaseKind kind = kind_of_cell(most_io_time[cell] / cell_width, read, written);
    if (stretches.empty() || stretches.back().kind != kind) stretches.push_back({kind, cell});
    ++stretches.back().cells;
    stretches.back().bytes_read += read;
    stretches.back().bytes_written += written;
  }
  return stretches;
}

// A stretch of a cell or two is a phase only if it reads, or writes, a visible part of the run's
// bytes. Any other is noise, or the place where two phases meet.
bool is_negligible(const Stretch& stretch, double all_bytes) {
  constexpr std::size_t most_cells = 2;
  const double visible_bytes = all_bytes / 200;
  if (stretch.cells > most_cells) return false;
  const bool is_one_way = stretch.kind == PhaseKind::read || stretch.kind == PhaseKind::write;
  return !is_one_way || stretch.bytes_read + stretch.bytes_written < visible_bytes;
}

// Each stretch begins a phase, except that a negligible one joins the phase before it.
std::vector<RunPhase> find_phases(const TimeGrid& grid, const std::vector<Stretch>& stretches) {
  double all_bytes = 0;
  for (const Stretch& stretch : stretches) all_bytes += stretch.bytes_read + stretch.bytes_written;
  const auto time_at = [&grid](std::size_t cell) { return grid.start_of(cell) - grid.start(); };

  std::vector<RunPhase> phases;
  for (const Stretch& stretch : stretches) {
    const bool negligible = is_negligible(stretch, all_bytes);
    if (phases.empty()) {
      phases.push_back({negligible ? PhaseKind::little_io : stretch.kind});
    } else if (!negligible && stretch.kind != phases.back().kind) {
      phases.push_back({stretch.kind, time_at(stretch.first_cell)});
    }
    RunPhase& phase = phases.back();
    phase.duration = time_at(stretch.first_cell + stretch.cells) - phase.start;
    phase.bytes_read += rounded(stretch.bytes_read);
    phase.bytes_written += rounded(stretch.bytes_written);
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

double RunPhase::bandwidth() const { return per_second(bytes_read + bytes_written, duration); }

Timeline make_timeline(const std::vector<ProcessProfile>& processes, Nanoseconds start,
                       Nanoseconds end) {
  const std::vector<RankProcesses> ranks = group_by_rank(processes);
  Timeline timeline{TimeGrid(start, end)};
  const TimeGrid& grid = timeline.grid;
  timeline.total = empty_row("all", ranks.size(), grid);
  // By cell: the time that the busiest rank spent in I/O calls.
  std::vector<double> most_io_time(grid.size());

  const std::size_t ranks_in_a_row = (ranks.size() + Timeline::most_rows - 1) / Timeline::most_rows;
  for (std::size_t first = 0; first < ranks.size(); first += ranks_in_a_row) {
    const std::size_t last = std::min(first + ranks_in_a_row, ranks.size()) - 1;
    const std::string label =
        row_label(ranks[first].front()->summary, ranks[last].front()->summary);
    timeline.rows.push_back(empty_row(label, last - first + 1, grid));
    for (std::size_t rank = first; rank <= last; ++rank) {
      add_rank(cells_of(ranks[rank], grid), timeline, most_io_time);
    }
  }
  if (end > start) timeline.phases = find_phases(grid, find_stretches(timeline, most_io_time));
  return timeline;
}

}  // namespace dft::report
