// Sums a call tree by function, whoever called it. The inclusive time of a recursive function
// counts once: a call that is inside another call of the same function adds none.
#pragma once

#include <vector>

#include "report/profile/call_tree.h"

namespace dft::report {

struct FunctionTotals {
  Label label;
  Totals totals;
};

// The function with the most exclusive time comes first.
std::vector<FunctionTotals> totals_by_function(const CallTree& tree);

// The tree with each function that calls itself directly as one node. Recursion through other
// functions stays as it is.
CallTree without_recursion(const CallTree& tree);

}  // namespace dft::report
