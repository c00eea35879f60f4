// Tells apart the runs whose traces share a folder. The guard writes the run's id into each trace;
// other traces go by time and rank.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "trace/summary.h"

namespace dft::report {

struct Run {
  std::vector<std::size_t> members;  // Indices of processes.
  trace::Nanoseconds start = 0;
  trace::Nanoseconds end = 0;
  std::string command{};
  bool complete = true;  // Left to the caller.

  trace::Nanoseconds duration() const { return end > start ? end - start : 0; }
};

// Oldest first.
std::vector<Run> find_runs(const std::vector<const trace::Process*>& processes);

// "./app -v, 2027-01-02 13:42:21, 1.20 s"
std::string describe(const Run& run);

}  // namespace dft::report
