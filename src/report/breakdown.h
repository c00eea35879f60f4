// Sums over a call tree: by comp, by function and by rank.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/profile/call_tree.h"
#include "trace/summary.h"

namespace dft::report {

// The comp that each node's exclusive time counts as. An intercepted call counts for the annotated function above
// it; with no tagged function there, it is "io" or "comm". The rest is "untagged".
std::vector<std::string_view> comp_of_nodes(const CallTree& tree);

// Exclusive time by comp, so the parts add up to the traced time.
std::map<std::string, Totals> totals_by_comp(const CallTree& tree);

struct Function {
  Label label;
  Totals totals;  // Inclusive time is the plain sum of durations, so recursion counts more than once.
};

// Most exclusive time first.
std::vector<Function> totals_by_function(const CallTree& tree);

// The outermost I/O calls that no annotated function encloses, with their callees' bytes.
CallTree unannotated_io(const CallTree& tree);

struct Rank {
  trace::Process process;
  std::size_t index_in_file = 0;
  std::size_t threads = 0;
  std::map<std::string, Totals> by_comp{};
  Totals all{};
};

// How unevenly one quantity is spread over the processes.
struct Imbalance {
  std::string of;  // A comp, "bytes read" or "bytes written".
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
