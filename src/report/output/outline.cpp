#include "report/output/outline.h"

#include <fmt/format.h>

#include <algorithm>
#include <queue>
#include <tuple>
#include <utility>

#include "report/profile/time_split.h"
#include "support/terminal.h"
#include "support/units.h"

namespace dft::report {
namespace {

// By node: the nodes below it.
using Children = std::vector<std::vector<NodeId>>;

// By node: its totals with the bytes of its callees. The root and the asides are no calls, so they
// also take their calls and time from their children.
std::vector<Totals> totals_with_callees(const CallTree& tree) {
  const auto& nodes = tree.nodes();
  std::vector<Totals> totals(nodes.size());
  for (auto id = static_cast<NodeId>(nodes.size() - 1); id != CallTree::root; --id) {
    const NodeId parent = nodes[id].parent;
    totals[id] += nodes[id].totals;
    totals[parent].add_bytes(totals[id]);
    if (tree.is_aside(parent) || (parent == CallTree::root && !tree.is_aside(id))) {
      totals[parent].calls += totals[id].calls;
      totals[parent].inclusive += totals[id].inclusive;
    }
  }
  return totals;
}

Children children_down_to(const CallTree& tree, std::size_t most_depth) {
  const auto& nodes = tree.nodes();
  Children children(nodes.size());
  std::vector<std::size_t> depth(nodes.size());
  for (NodeId id = 1; id < nodes.size(); ++id) {
    depth[id] = depth[nodes[id].parent] + 1;
    if (depth[id] <= most_depth) children[nodes[id].parent].push_back(id);
  }
  return children;
}

// Says which of two nodes matters less.
class NodeOrder {
 public:
  NodeOrder(const CallTree& tree, const std::vector<Totals>& totals)
      : tree_(tree), totals_(totals) {}

  // Of two that took the same time, the later name counts as the quicker.
  bool is_quicker(NodeId a, NodeId b) const {
    return std::tie(totals_[a].inclusive, name_of(b), b) <
           std::tie(totals_[b].inclusive, name_of(a), a);
  }

  bool is_lighter(NodeId a, NodeId b) const {
    return weight_of(a) != weight_of(b) ? weight_of(a) < weight_of(b) : is_quicker(a, b);
  }

 private:
  const std::string& name_of(NodeId id) const { return tree_.label(tree_.nodes()[id]).name; }

  // A node that took much of the time outweighs all that did not. Among those, bytes count too, so
  // that a program which mostly computes still shows where it does its I/O.
  std::pair<bool, double> weight_of(NodeId id) const {
    constexpr double much_time = 0.05;
    const Totals& node = totals_[id];
    const Totals& whole = totals_[CallTree::root];
    const double of_time = ratio_of(node.inclusive, whole.inclusive);
    if (of_time >= much_time) return {true, of_time};
    const double of_bytes =
        ratio_of(node.bytes_read + node.bytes_written, whole.bytes_read + whole.bytes_written);
    return {false, std::max(of_time, of_bytes)};
  }

  const CallTree& tree_;
  const std::vector<Totals>& totals_;
};

// Starts at the root, and each time adds the heaviest node whose parent is already chosen.
Children choose_heaviest(const CallTree& tree, const Children& children, const NodeOrder& order,
                         std::size_t most_nodes) {
  const auto is_lighter = [&order](NodeId a, NodeId b) { return order.is_lighter(a, b); };
  std::priority_queue frontier(is_lighter, children[CallTree::root]);
  Children chosen(children.size());
  for (std::size_t count = 0; count < most_nodes && !frontier.empty(); ++count) {
    const NodeId id = frontier.top();
    frontier.pop();
    chosen[tree.nodes()[id].parent].push_back(id);
    for (const NodeId child : children[id]) frontier.push(child);
  }
  return chosen;
}

// The slowest sibling comes first, and the asides come last.
void sort_siblings(const CallTree& tree, const NodeOrder& order, Children& children) {
  const auto is_slower = [&order](NodeId a, NodeId b) { return order.is_quicker(b, a); };
  for (std::vector<NodeId>& siblings : children) {
    std::sort(siblings.begin(), siblings.end(), is_slower);
  }
  std::vector<NodeId>& top = children[CallTree::root];
  std::stable_partition(top.begin(), top.end(), [&tree](NodeId id) { return !tree.is_aside(id); });
}

}  // namespace

std::vector<OutlineRow> outline(const CallTree& tree, std::size_t most_rows,
                                std::size_t most_depth) {
  const std::vector<Totals> totals = totals_with_callees(tree);
  const std::vector<std::string_view> comps = comp_of_nodes(tree);
  const NodeOrder order(tree, totals);
  Children shown = choose_heaviest(tree, children_down_to(tree, most_depth), order, most_rows);
  sort_siblings(tree, order, shown);

  // A depth-first walk. The stack has each node that waits, with the index of its parent's row.
  std::vector<OutlineRow> rows;
  std::vector<std::pair<NodeId, std::size_t>> stack{{CallTree::root, 0}};
  while (!stack.empty()) {
    const auto [id, parent_row] = stack.back();
    stack.pop_back();
    const Node& node = tree.nodes()[id];
    OutlineRow row{&tree.label(node), comps[id], parent_row};
    row.totals = totals[id];
    if (id != CallTree::root) {
      row.depth = rows[parent_row].depth + 1;
      row.aside = tree.is_aside(id) || rows[parent_row].aside;
      row.last = shown[node.parent].back() == id;
    }
    for (auto child = shown[id].rbegin(); child != shown[id].rend(); ++child) {
      stack.emplace_back(*child, rows.size());
    }
    rows.push_back(row);
  }
  return rows;
}

std::size_t count_nodes_above(const CallTree& tree, double share) {
  const std::vector<Totals> totals = totals_with_callees(tree);
  const Nanoseconds whole = totals[CallTree::root].inclusive;
  return std::count_if(totals.begin() + 1, totals.end(), [whole, share](const Totals& node) {
    return ratio_of(node.inclusive, whole) >= share;
  });
}

std::string folded_text(const CallTree& tree) {
  std::string text;
  std::string stack;
  std::vector<std::size_t> stack_size_at_depth(deepest_flame + 1);
  for (const OutlineRow& row : outline(tree, unlimited, deepest_flame)) {
    if (row.depth == 0 || row.aside) continue;
    std::string frame = printable(row.label->qualified_name());
    std::replace(frame.begin(), frame.end(), ';', ':');
    stack.resize(stack_size_at_depth[row.depth - 1]);
    if (row.depth > 1) stack += ';';
    stack += frame;
    stack_size_at_depth[row.depth] = stack.size();

    const Nanoseconds time =
        row.depth == deepest_flame ? row.totals.inclusive : row.totals.exclusive;
    const std::uint64_t microseconds = (time + trace::microsecond / 2) / trace::microsecond;
    if (microseconds != 0) text += fmt::format("{} {}\n", stack, microseconds);
  }
  return text;
}

}  // namespace dft::report
