// Other views of a call tree: by function, without recursion, and the I/O that no annotation
// covers.
#pragma once

#include <vector>

#include "report/profile/call_tree.h"

namespace dft::report {

struct Function {
  Label label;
  Totals totals;  // Time inside a recursive function counts once.
};

// Most exclusive time first.
std::vector<Function> totals_by_function(const CallTree& tree);

// With each function that calls itself directly as one node.
CallTree without_recursion(const CallTree& tree);

// The outermost I/O calls that no annotated function encloses, with their callees' bytes.
CallTree unannotated_io(const CallTree& tree);

}  // namespace dft::report
