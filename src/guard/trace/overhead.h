// The guard's own time on one thread. The trace reports it, so that it is charged to no function,
// and it limits how many calls get a record of their own.
#pragma once

#include <cstddef>

#include "guard/base/clock.h"

namespace dft::guard {

// What the guard's frequent steps take on this machine, in nanoseconds. They are too short to be
// timed each time, so CallStack::calibrate measures them once.
struct Costs {
  double clock = 0;         // One reading, which every measured duration includes.
  double timed_call = 0;    // Of a folded call.
  double skipped_call = 0;  // Of one that is not timed.
};

inline Costs costs;

class Overhead {
 public:
  void restart(Nanoseconds time);

  double total() const { return total_; }
  void add(double time) { total_ += time; }

  // Adds a call for which records were written, which took `duration`.
  void add_writing(Nanoseconds duration);

  // Whether writing records has so far taken less than its budget.
  bool can_afford_records(Nanoseconds time) const;

  // DFTracer tells of a call only once it has ended, so the overhead inside it is found by looking
  // back over checkpoints, one for each record that DFTracer wrote since. A call with more callees
  // than are remembered gets the overhead of the latest.
  void add_checkpoint(Nanoseconds time);
  double since(Nanoseconds start) const;

 private:
  struct Checkpoint {
    Nanoseconds time;
    double total;
  };

  static constexpr std::size_t remembered_checkpoints = 1024;

  Nanoseconds started_;
  Nanoseconds spent_on_records_;
  double total_;
  std::size_t checkpoint_count_;
  Checkpoint checkpoints_[remembered_checkpoints];
};

}  // namespace dft::guard
