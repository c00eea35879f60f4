// A call tree, or its heaviest part, in reading order.
#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "report/profile/call_tree.h"

namespace dft::report {

struct Row {
  const Label* label;
  std::string_view counts_as;  // See comp_of_nodes.
  std::size_t parent;          // The index of its row. Row 0 is the root, and its own parent.
  std::size_t depth;
  Totals totals;  // With the bytes of its callees.
  bool aside;     // It is, or is in, a group whose time does not count towards the root's.
  bool last;      // Among the siblings that are shown.
};

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

// How deep a flame graph goes; beyond that, a frame stands for all that is below it.
constexpr std::size_t deepest_flame = 256;

// The root and at most `most_rows` more: those with the largest share of the time or the bytes.
// Siblings come by time.
std::vector<Row> outline(const CallTree& tree, std::size_t most_rows = unlimited,
                         std::size_t most_depth = unlimited);

}  // namespace dft::report
