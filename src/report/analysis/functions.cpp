#include "report/analysis/functions.h"

#include <algorithm>
#include <tuple>

namespace dft::report {
namespace {

// By node: the number of nodes at or below it.
std::vector<NodeId> subtree_sizes(const CallTree& tree) {
  const auto& nodes = tree.nodes();
  std::vector<NodeId> sizes(nodes.size(), 1);
  for (auto id = static_cast<NodeId>(nodes.size() - 1); id != CallTree::root; --id) {
    sizes[nodes[id].parent] += sizes[id];
  }
  return sizes;
}

// The nodes in the order of a depth-first walk, in which a node's descendants directly follow it.
std::vector<NodeId> in_preorder(const CallTree& tree, const std::vector<NodeId>& sizes) {
  const auto& nodes = tree.nodes();
  std::vector<NodeId> order(nodes.size(), CallTree::root);
  std::vector<NodeId> place_of_next_child(nodes.size(), 1);
  for (NodeId id = 1; id < nodes.size(); ++id) {
    const NodeId place = place_of_next_child[nodes[id].parent];
    order[place] = id;
    place_of_next_child[nodes[id].parent] += sizes[id];
    place_of_next_child[id] = place + 1;
  }
  return order;
}

// By node: whether its own function is among its callers.
std::vector<bool> recursive_nodes(const CallTree& tree) {
  const std::vector<NodeId> sizes = subtree_sizes(tree);
  const std::vector<NodeId> order = in_preorder(tree, sizes);
  std::vector<bool> is_recursive(order.size());
  // By label: the place in `order` at which the function's latest outermost call ends.
  std::vector<NodeId> open_until(tree.label_count());
  for (NodeId place = 0; place < order.size(); ++place) {
    const NodeId id = order[place];
    const LabelId label = tree.nodes()[id].label;
    is_recursive[id] = place < open_until[label];
    if (!is_recursive[id]) open_until[label] = place + sizes[id];
  }
  return is_recursive;
}

bool comes_before(const FunctionTotals& a, const FunctionTotals& b) {
  if (a.totals.exclusive != b.totals.exclusive) return a.totals.exclusive > b.totals.exclusive;
  const auto names_of = [](const Label& label) {
    return std::tie(label.name, label.category, label.comp, label.class_name, label.source,
                    label.detail);
  };
  return names_of(a.label) < names_of(b.label);
}

}  // namespace

std::vector<FunctionTotals> totals_by_function(const CallTree& tree) {
  const std::vector<bool> is_recursive = recursive_nodes(tree);
  std::vector<Totals> by_label(tree.label_count());
  for (NodeId id = 1; id < is_recursive.size(); ++id) {
    const Node& node = tree.nodes()[id];
    Totals totals = node.totals;
    if (is_recursive[id]) totals.inclusive = 0;
    by_label[node.label] += totals;
  }
  std::vector<FunctionTotals> functions;
  for (LabelId label = 0; label < by_label.size(); ++label) {
    const Totals& totals = by_label[label];
    if (totals.calls != 0 || totals.inclusive != 0) {
      functions.push_back({tree.label(label), totals});
    }
  }
  std::sort(functions.begin(), functions.end(), comes_before);
  return functions;
}

CallTree without_recursion(const CallTree& tree) {
  const auto& nodes = tree.nodes();
  CallTree result;
  std::vector<NodeId> new_node(nodes.size(), CallTree::root);
  for (NodeId id = 1; id < nodes.size(); ++id) {
    const Node& node = nodes[id];
    Totals totals = node.totals;
    if (nodes[node.parent].label == node.label) {
      new_node[id] = new_node[node.parent];
      totals.inclusive = 0;
    } else {
      new_node[id] = result.child(new_node[node.parent], result.intern(tree.label(node).view()));
    }
    result.totals(new_node[id]) += totals;
  }
  return result;
}

}  // namespace dft::report
