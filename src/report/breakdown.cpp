#include "report/breakdown.h"

#include <algorithm>
#include <tuple>

namespace dft::report {
namespace {

// Whether each node has its own function among its callers.
std::vector<bool> reentries(const CallTree& tree) {
  const auto& nodes = tree.nodes();
  // Numbered depth first, a node's descendants are the size - 1 nodes that follow it.
  std::vector<NodeId> size(nodes.size(), 1);
  for (auto id = static_cast<NodeId>(nodes.size() - 1); id != CallTree::root; --id)
    size[nodes[id].parent] += size[id];
  std::vector<NodeId> next_place(nodes.size(), 1);
  std::vector<NodeId> at_place(nodes.size(), CallTree::root);
  for (NodeId id = 1; id < nodes.size(); ++id) {
    const NodeId place = next_place[nodes[id].parent];
    next_place[nodes[id].parent] += size[id];
    next_place[id] = place + 1;
    at_place[place] = id;
  }
  std::vector<bool> reentered(nodes.size());
  std::vector<NodeId> open_until(tree.label_count());
  for (NodeId place = 0; place < nodes.size(); ++place) {
    const NodeId id = at_place[place];
    reentered[id] = place < open_until[nodes[id].label];
    if (!reentered[id]) open_until[nodes[id].label] = place + size[id];
  }
  return reentered;
}

}  // namespace

std::vector<Function> totals_by_function(const CallTree& tree) {
  const auto reentered = reentries(tree);
  std::vector<Function> functions(tree.label_count());
  for (NodeId id = 0; id < reentered.size(); ++id) {
    const Node& node = tree.nodes()[id];
    Function& function = functions[node.label];
    if (function.totals.calls == 0) function.label = tree.label(node);
    function.totals += node.totals;
    if (reentered[id]) function.totals.inclusive -= node.totals.inclusive;
  }
  const auto uncalled = [](const Function& function) {
    return function.totals.calls == 0 && function.totals.inclusive == 0;
  };
  functions.erase(std::remove_if(functions.begin(), functions.end(), uncalled), functions.end());
  const auto identity = [](const Label& label) {
    return std::tie(label.name, label.category, label.comp, label.owner, label.source,
                    label.detail);
  };
  std::sort(functions.begin(), functions.end(), [&identity](const Function& a, const Function& b) {
    if (a.totals.exclusive != b.totals.exclusive) return a.totals.exclusive > b.totals.exclusive;
    return identity(a.label) < identity(b.label);
  });
  return functions;
}

CallTree without_recursion(const CallTree& tree) {
  const auto& nodes = tree.nodes();
  CallTree flat;
  std::vector<NodeId> image(nodes.size(), CallTree::root);
  for (NodeId id = 1; id < nodes.size(); ++id) {
    const Node& node = nodes[id];
    const Label& label = tree.label(node);
    Totals totals = node.totals;
    if (nodes[node.parent].label == node.label) {
      image[id] = image[node.parent];
      totals.inclusive = 0;
    } else {
      image[id] = flat.child(image[node.parent], flat.intern(label.view()));
    }
    flat.totals(image[id]) += totals;
  }
  return flat;
}

CallTree unannotated_io(const CallTree& tree) {
  const auto& nodes = tree.nodes();
  CallTree found;
  std::vector<bool> covered(nodes.size());
  std::vector<NodeId> outermost(nodes.size(), CallTree::root);
  for (NodeId id = 1; id < nodes.size(); ++id) {
    const Node& node = nodes[id];
    const Label& label = tree.label(node);
    covered[id] = covered[node.parent] || label.layer == Layer::application || tree.is_aside(id);
    outermost[id] = outermost[node.parent];
    if (covered[id] || !trace::is_io(label.layer)) continue;
    Totals own{0, 0, 0, node.totals.bytes_read, node.totals.bytes_written};
    if (outermost[id] == CallTree::root) {
      outermost[id] = found.child(CallTree::root, found.intern(label.view()));
      own = node.totals;
      own.exclusive = own.inclusive;
    }
    found.totals(outermost[id]) += own;
  }
  return found;
}

}  // namespace dft::report
