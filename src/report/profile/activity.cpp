#include "report/profile/activity.h"

#include <algorithm>
#include <numeric>

#include "support/units.h"

namespace dft::report {
namespace {

double sum_of(const std::vector<double>& cells) {
  return std::accumulate(cells.begin(), cells.end(), 0.0);
}

}  // namespace

TimeGrid::TimeGrid(Nanoseconds start, Nanoseconds end) : start_(start), end_(std::max(start, end)) {
  while ((end_ >> shift_) - (start_ >> shift_) >= most_cells) ++shift_;
}

std::size_t TimeGrid::cell_at(Nanoseconds time) const {
  return (std::clamp(time, start_, end_) >> shift_) - (start_ >> shift_);
}

Nanoseconds TimeGrid::start_of(std::size_t cell) const {
  if (cell >= size()) return end_;
  return std::max(start_, ((start_ >> shift_) + cell) << shift_);
}

void TimeGrid::spread(double amount, Nanoseconds from, Nanoseconds to,
                      std::vector<double>& cells) const {
  const std::size_t first = cell_at(from);
  const std::size_t last = cell_at(to);
  if (first >= last) {
    cells[first] += amount;
    return;
  }
  from = std::max(from, start_);
  to = std::min(to, end_);
  const double rate = amount / static_cast<double>(to - from);
  for (std::size_t cell = first; cell <= last; ++cell) {
    const Nanoseconds overlap = std::min(to, start_of(cell + 1)) - std::max(from, start_of(cell));
    cells[cell] += rate * static_cast<double>(overlap);
  }
}

ActivityRecorder::ActivityRecorder(const TimeGrid& grid)
    : grid_(grid),
      bytes_read_(grid.size()),
      bytes_written_(grid.size()),
      io_time_(grid.size()),
      thread_io_time_(grid.size()),
      share_without_io_(grid.size(), 1.0) {}

void ActivityRecorder::add_bytes(std::uint64_t read, std::uint64_t written, Nanoseconds from,
                                 Nanoseconds to) {
  if (read != 0) grid_.spread(static_cast<double>(read), from, to, bytes_read_);
  if (written != 0) grid_.spread(static_cast<double>(written), from, to, bytes_written_);
}

void ActivityRecorder::add_io_time(Nanoseconds time, Nanoseconds from, Nanoseconds to) {
  grid_.spread(static_cast<double>(time), from, to, thread_io_time_);
}

// Within a cell, the threads are taken to be independent. That is exact for a single thread, and
// for threads that are in I/O together, or in turns, for longer than a cell.
void ActivityRecorder::end_thread(bool is_main) {
  const double thread_total = sum_of(thread_io_time_);
  if (is_main) main_thread_io_time_ = thread_total;
  most_thread_io_time_ = std::max(most_thread_io_time_, thread_total);
  const auto width = static_cast<double>(grid_.cell_width());
  for (std::size_t cell = 0; cell < io_time_.size(); ++cell) {
    io_time_[cell] += thread_io_time_[cell];
    share_without_io_[cell] *= 1 - std::min(thread_io_time_[cell] / width, 1.0);
    thread_io_time_[cell] = 0;
  }
}

Nanoseconds ActivityRecorder::io_beside_main_thread() const {
  const double cells_with_io =
      static_cast<double>(share_without_io_.size()) - sum_of(share_without_io_);
  const double estimate = cells_with_io * static_cast<double>(grid_.cell_width());
  // The truth lies between the time of the busiest thread and that of all threads.
  const double in_any_thread = std::min(std::max(estimate, most_thread_io_time_), sum_of(io_time_));
  return rounded(in_any_thread - main_thread_io_time_);
}

double ActivityRecorder::io_concurrency() const {
  const double wall_time = main_thread_io_time_ + static_cast<double>(io_beside_main_thread());
  return wall_time > 0 ? std::max(sum_of(io_time_) / wall_time, 1.0) : 1.0;
}

Activity ActivityRecorder::activity() const {
  Activity activity{grid_};
  activity.cells.reserve(io_time_.size());
  for (std::size_t cell = 0; cell < io_time_.size(); ++cell) {
    activity.cells.push_back({static_cast<float>(bytes_read_[cell]),
                              static_cast<float>(bytes_written_[cell]),
                              static_cast<float>(io_time_[cell])});
  }
  return activity;
}

}  // namespace dft::report
