// One process's I/O over time, in at most a few hundred cells: the bytes that it moved, and how
// long its threads were inside I/O calls.
//
// A record's bytes and time are spread evenly from its start to its end. A folded record does not
// say when each of its calls ran, so how far threads overlap within one cell is an estimate.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "trace/event.h"

namespace dft::report {

using trace::Nanoseconds;

// Cells of equal width that cover a stretch of time. The width is a power of two and each cell
// starts at a multiple of it, so each cell of a process lies within one cell of the whole run.
class TimeGrid {
 public:
  static constexpr std::size_t most_cells = 200;

  TimeGrid() = default;
  TimeGrid(Nanoseconds start, Nanoseconds end);

  Nanoseconds start() const { return start_; }
  Nanoseconds end() const { return end_; }
  Nanoseconds cell_width() const { return Nanoseconds{1} << shift_; }
  std::size_t size() const { return cell_at(end_) + 1; }

  // A time outside the grid counts for the nearest cell.
  std::size_t cell_at(Nanoseconds time) const;

  // The first cell starts at the grid's start, and the cell after the last at the grid's end.
  Nanoseconds start_of(std::size_t cell) const;

  // Adds `amount` to `cells`, evenly over the time from `from` to `to`.
  void spread(double amount, Nanoseconds from, Nanoseconds to, std::vector<double>& cells) const;

 private:
  Nanoseconds start_ = 0;
  Nanoseconds end_ = 0;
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

// Builds a process's Activity, one thread after the other.
class ActivityRecorder {
 public:
  explicit ActivityRecorder(const TimeGrid& grid);

  void add_bytes(std::uint64_t read, std::uint64_t written, Nanoseconds from, Nanoseconds to);

  // The current thread spent `time` in I/O calls, between `from` and `to`.
  void add_io_time(Nanoseconds time, Nanoseconds from, Nanoseconds to);

  void end_thread(bool is_main);

  // The wall time in which another thread was inside an I/O call, and the main thread was not.
  Nanoseconds io_beside_main_thread() const;

  // How many threads were inside an I/O call, on average, while any was. It is at least 1.
  double io_concurrency() const;

  Activity activity() const;

 private:
  TimeGrid grid_;

  // These are by cell.
  std::vector<double> bytes_read_;
  std::vector<double> bytes_written_;
  std::vector<double> io_time_;
  std::vector<double> thread_io_time_;
  std::vector<double> share_without_io_;  // The part of the cell in which no thread was in I/O.

  double main_thread_io_time_ = 0;
  double most_thread_io_time_ = 0;
};

}  // namespace dft::report
