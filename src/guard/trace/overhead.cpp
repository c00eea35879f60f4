#include "guard/trace/overhead.h"

#include <algorithm>

namespace dft::guard {

void Overhead::restart(Nanoseconds time) {
  started_ = time;
  spent_on_records_ = 0;
  total_ = 0;
  checkpoint_count_ = 0;
}

void Overhead::add_writing(Nanoseconds duration) {
  spent_on_records_ += duration;
  total_ += static_cast<double>(duration) + costs.timed_call;
}

// The budget is a fixed allowance, plus a hundredth of the thread's time.
bool Overhead::can_afford_records(Nanoseconds time) const {
  constexpr Nanoseconds allowance = 10 * millisecond;
  constexpr Nanoseconds share_divisor = 100;
  return (spent_on_records_ - allowance) * share_divisor < time - started_;
}

void Overhead::add_checkpoint(Nanoseconds time) {
  checkpoints_[checkpoint_count_ % remembered_checkpoints] = {time, total_};
  ++checkpoint_count_;
}

double Overhead::since(Nanoseconds start) const {
  double total_then = total_;
  for (std::size_t age = 1; age <= std::min(checkpoint_count_, remembered_checkpoints); ++age) {
    const Checkpoint& checkpoint = checkpoints_[(checkpoint_count_ - age) % remembered_checkpoints];
    // DFTracer rounds `start` down to a microsecond.
    if (checkpoint.time < start + microsecond) break;
    total_then = checkpoint.total;
  }
  return total_ - total_then;
}

}  // namespace dft::guard
