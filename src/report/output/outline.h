// A call tree, or its heaviest part, as rows in reading order. The text, the JSON document and the
// page show these rows, and folded stacks are the same rows with their callers spelled out.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "report/profile/call_tree.h"

namespace dft::report {

struct OutlineRow {
  const Label* label = nullptr;
  std::string_view counts_as{};  // The comp of its exclusive time.
  // The index of its caller's row. Row 0 is the root, and is its own parent.
  std::size_t parent = 0;
  std::size_t depth = 0;
  Totals totals{};     // With the bytes of its callees.
  bool aside = false;  // It is an aside of the tree, or is in one.
  bool last = true;    // It is the last of the siblings that are shown.
};

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

// How deep a flame graph goes. A frame at that depth stands for all that is below it.
constexpr std::size_t deepest_flame = 256;

// The root and at most `most_rows` more. The calls that took a twentieth of the time are chosen
// first, the longest before the others. Then come those with the largest share of the time or of
// the bytes. Siblings are sorted by time. The rows refer to the tree.
std::vector<OutlineRow> outline(const CallTree& tree, std::size_t most_rows = unlimited,
                                std::size_t most_depth = unlimited);

// How many nodes took at least this share of the time.
std::size_t count_nodes_above(const CallTree& tree, double share);

// Folded stacks, as flamegraph.pl, speedscope and inferno read them. A line such as
// "main;save;write 120" gives exclusive microseconds.
std::string folded_text(const CallTree& tree);

}  // namespace dft::report
