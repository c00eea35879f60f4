// One process's I/O over time, in at most a few hundred cells.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "trace/event.h"

namespace dft::report {

// Cells of equal width that cover a stretch of time. The width is a power of two and each cell
// starts at a multiple of it, so each cell of a process lies within one cell of the whole run.
class TimeGrid {
 public:
  static constexpr std::size_t most_cells = 200;

  TimeGrid() = default;
  TimeGrid(trace::Nanoseconds start, trace::Nanoseconds end)
      : start_(start), end_(std::max(start, end)) {
    while ((end_ >> shift_) - (start_ >> shift_) >= most_cells) ++shift_;
  }

  trace::Nanoseconds start() const { return start_; }
  trace::Nanoseconds end() const { return end_; }
  trace::Nanoseconds cell_width() const { return trace::Nanoseconds{1} << shift_; }
  std::size_t size() const { return cell_at(end_) + 1; }

  // A time outside the grid counts for the nearest cell.
  std::size_t cell_at(trace::Nanoseconds time) const {
    return (std::clamp(time, start_, end_) >> shift_) - (start_ >> shift_);
  }

  // The first and the last cell are cut to the grid's stretch. The cell after the last starts at
  // the end.
  trace::Nanoseconds start_of(std::size_t cell) const {
    return cell >= size() ? end_ : std::max(start_, ((start_ >> shift_) + cell) << shift_);
  }

  // Adds `amount` to `cells`, evenly over the time from `from` to `to`.
  void spread(double amount, trace::Nanoseconds from, trace::Nanoseconds to,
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
      cells[cell] += rate * static_cast<double>(std::min(to, start_of(cell + 1)) -
                                                std::max(from, start_of(cell)));
    }
  }

 private:
  trace::Nanoseconds start_ = 0;
  trace::Nanoseconds end_ = 0;
  unsigned shift_ = 0;
};

struct Activity {
  struct Cell {
    float bytes_read = 0;
    float bytes_written = 0;
    float io_time = 0;  // In nanoseconds, over all threads.
  };

  TimeGrid grid{};
  std::vector<Cell> cells{};
};

}  // namespace dft::report
