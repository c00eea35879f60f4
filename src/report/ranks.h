// Each process's share of a run, and how the shares differ.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/profile/call_tree.h"
#include "trace/summary.h"

namespace dft::report {

struct Rank {
  trace::Process process;
  std::size_t index_in_file = 0;
  std::size_t threads = 0;
  std::map<std::string, Totals> by_comp{};
  Totals all{};
  Nanoseconds in_io_calls = 0;
};

// How unevenly one quantity is spread over the processes.
struct Imbalance {
  std::string of;  // A comp, "in I/O calls", "bytes read" or "bytes written".
  bool is_time = true;
  std::uint64_t least = 0;
  double mean = 0;
  std::uint64_t most = 0;
  std::string most_in{};

  double ratio() const { return static_cast<double>(most) / mean; }
};

// Over the whole traces of one job or program, without forked children; empty for fewer than two.
// Quantities that are 0 are left out.
std::vector<Imbalance> imbalances(const std::vector<Rank>& ranks, const std::vector<std::string>& comps);

}  // namespace dft::report
