// Tells apart the runs whose traces were given together.
//
// The guard writes the run's id into each trace, which settles it. Other traces are one run if
// their lifetimes overlap, or if they look like ranks of one job. So without the guard, the
// programs of a workflow are separate runs. An empty file goes by its folder and its modification
// time.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "trace/summary.h"

namespace dft::report {

struct Run {
  std::vector<std::size_t> members;  // Indices into the processes that find_runs() was given.
  trace::Nanoseconds start = 0;
  trace::Nanoseconds end = 0;
  std::string command{};  // That of its first process.
  bool complete = true;   // Its traces have no error.

  trace::Nanoseconds duration() const { return end > start ? end - start : 0; }

  // Takes in a run that began no earlier.
  void absorb(const Run& later);
};

// The oldest comes first.
std::vector<Run> find_runs(const std::vector<const trace::Process*>& processes);

// "./app -v, 2027-01-02 13:42:21, 1.20 s"
std::string describe(const Run& run);

}  // namespace dft::report
