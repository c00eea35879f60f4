// Finds the rank that keeps the others waiting: one that works far longer in some function than the
// median of all ranks, and does not make up for it elsewhere.
//
// A rank that waits is slow in a function too, so only time that is known not to be waiting counts.
// That is always so for POSIX and stdio calls. A function's own time is work only if its MPI calls
// would be in the trace, or if its tag says that it makes none.
#pragma once

#include <optional>

#include "report/analysis/imbalance.h"

namespace dft::report {

struct Straggler {
  const ProcessProfile* rank = nullptr;
  LabelId function = CallTree::no_function;
  bool only_io = false;  // The times are those of the function's I/O calls, without its own.
  Nanoseconds time = 0;
  Nanoseconds median = 0;
  bool median_is_upper_bound = false;

  Nanoseconds delay() const { return time - median; }
};

// The one with the longest delay, among two ranks or more.
std::optional<Straggler> find_straggler(const ProcessSelection& ranks, const CallTree& tree);

}  // namespace dft::report
