// Tells apart the runs whose traces share a folder. A trace does not name its run, so this goes by time and rank.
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
};

// Oldest first.
std::vector<Run> find_runs(const std::vector<const trace::Process*>& processes);

}  // namespace dft::report
