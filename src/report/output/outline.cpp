#include "report/output/outline.h"

#include <algorithm>
#include <queue>
#include <tuple>

#include "report/profile/time_split.h"

namespace dft::report {
namespace {

std::vector<Totals> totals_with_callees(const CallTree& tree) {
  const auto& nodes = tree.nodes();
  std::vector<Totals> totals(nodes.size());
  for (auto id = static_cast<NodeId>(nodes.size() - 1); id != CallTree::root; --id) {
    const Totals& own = totals[id] += nodes[id].totals;
    const NodeId parent = nodes[id].parent;
    totals[parent] += {0, 0, 0, own.bytes_read, own.bytes_written};
    if (tree.is_aside(parent) || (parent == CallTree::root && !tree.is_aside(id))) {
      totals[parent] += {own.calls, own.inclusive};
    }
  }
  return totals;
}

}  // namespace

std::vector<Row> outline(const CallTree& tree, std::size_t most_rows, std::size_t most_depth) {
  const auto& nodes = tree.nodes();
  const std::vector<Totals> totals = totals_with_callees(tree);
  std::vector<std::vector<NodeId>> children(nodes.size());
  std::vector<std::size_t> depth(nodes.size());
  for (NodeId id = 1; id < nodes.size(); ++id) {
    depth[id] = depth[nodes[id].parent] + 1;
    if (depth[id] <= most_depth) children[nodes[id].parent].push_back(id);
  }

  const auto quicker = [&](NodeId a, NodeId b) {
    return std::tie(totals[a].inclusive, tree.label(nodes[b]).name, b) <
           std::tie(totals[b].inclusive, tree.label(nodes[a]).name, a);
  };
  const auto weight = [&](NodeId id) {
    const auto share = [&](auto part) {
      return static_cast<double>(totals[id].*part) / (static_cast<double>(totals[0].*part) + 1);
    };
    return std::max(
        {share(&Totals::inclusive), share(&Totals::bytes_read), share(&Totals::bytes_written)});
  };
  const auto lighter = [&](NodeId a, NodeId b) {
    return weight(a) != weight(b) ? weight(a) < weight(b) : quicker(a, b);
  };
  std::vector<std::vector<NodeId>> shown(nodes.size());
  std::priority_queue frontier(lighter, children[CallTree::root]);
  for (std::size_t count = 0; count < most_rows && !frontier.empty(); ++count) {
    const NodeId id = frontier.top();
    frontier.pop();
    shown[nodes[id].parent].push_back(id);
    for (const NodeId child : children[id]) frontier.push(child);
  }
  for (auto& siblings : shown) std::sort(siblings.rbegin(), siblings.rend(), quicker);
  auto& top = shown[CallTree::root];
  std::stable_partition(top.begin(), top.end(), [&](NodeId id) { return !tree.is_aside(id); });

  const auto comps = comp_of_nodes(tree);
  std::vector<Row> rows;
  std::vector<std::pair<NodeId, std::size_t>> waiting{{CallTree::root, 0}};
  while (!waiting.empty()) {
    const auto [id, parent_row] = waiting.back();
    waiting.pop_back();
    const bool is_root = id == CallTree::root;
    for (auto child = shown[id].rbegin(); child != shown[id].rend(); ++child)
      waiting.emplace_back(*child, rows.size());
    rows.push_back({&tree.label(nodes[id]), comps[id], parent_row, depth[id], totals[id],
                    !is_root && (tree.is_aside(id) || rows[parent_row].aside),
                    is_root || shown[nodes[id].parent].back() == id});
  }
  return rows;
}

}  // namespace dft::report
