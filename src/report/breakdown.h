// Sums over a call tree: by comp and by function.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/profile/call_tree.h"

namespace dft::report {

// The comp that each node's exclusive time counts as. An intercepted call counts for the annotated function above
// it; with no tagged function there, it is "io" or "comm". The rest is "untagged".
std::vector<std::string_view> comp_of_nodes(const CallTree& tree);

// Exclusive time by comp, so the parts add up to the traced time.
std::map<std::string, Totals> totals_by_comp(const CallTree& tree);

struct Function {
  Label label;
  Totals totals;           // Time inside a recursive function counts once.
  Nanoseconds summed = 0;  // The plain sum of its events' durations.
};

// Most exclusive time first.
std::vector<Function> totals_by_function(const CallTree& tree);

// With each function that calls itself directly as one node.
CallTree without_recursion(const CallTree& tree);

// The outermost I/O calls that no annotated function encloses, with their callees' bytes.
CallTree unannotated_io(const CallTree& tree);

}  // namespace dft::report
