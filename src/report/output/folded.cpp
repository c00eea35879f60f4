#include "report/output/folded.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/output/outline.h"
#include "support/terminal.h"

namespace dft::report {

std::string folded_text(const CallTree& tree) {
  std::string text;
  std::string stack;
  std::vector<std::size_t> size_at_depth(deepest_flame + 1);
  for (const Row& row : outline(tree, unlimited, deepest_flame)) {
    if (row.depth == 0 || row.aside) continue;
    std::string frame = printable(row.label->qualified_name());
    std::replace(frame.begin(), frame.end(), ';', ':');
    stack.resize(size_at_depth[row.depth - 1]);
    stack += (row.depth == 1 ? "" : ";") + frame;
    size_at_depth[row.depth] = stack.size();
    const Nanoseconds time =
        row.depth == deepest_flame ? row.totals.inclusive : row.totals.exclusive;
    if (const auto microseconds = (time + 500) / 1000)
      text += fmt::format("{} {}\n", stack, microseconds);
  }
  return text;
}

}  // namespace dft::report
