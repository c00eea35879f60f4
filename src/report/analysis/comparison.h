// Where two runs differ: by comp, by function and by file.
//
// Times are means over a run's ranks, so that runs of different sizes can be compared. If other
// processes did part of the work, as the workers of a pool do, no such mean exists, and the times
// of both runs are sums. Calls and bytes are totals. A function is compared as a whole, whoever
// called it.
//
// Data files are paired by the ends of their paths, without the numbers. Those that are left are
// paired if each run has just one such input or output, going first by the extension.
#pragma once

#include <string>
#include <vector>

#include "report/analysis/runs.h"
#include "report/profile/file_table.h"

namespace dft::report {

struct Change {
  std::string name;
  Cost before{};
  Cost after{};
  // For data files that both runs have, their path in the baseline. `name` is that in this run.
  std::string baseline_name{};

  double time_change() const {
    return static_cast<double>(after.time) - static_cast<double>(before.time);
  }
};

// Each list has the largest change in time first.
struct Comparison {
  Run baseline;
  std::string verdict;  // The baseline's.
  bool complete = true;
  bool times_are_means = true;  // Otherwise they are sums over the processes.
  std::vector<Change> by_comp{};
  std::vector<Change> by_function{};  // Exclusive time.
  std::vector<Change> by_file{};
};

struct Report;

Comparison compare(const Report& baseline, const Report& report);

}  // namespace dft::report
