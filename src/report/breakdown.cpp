#include "report/breakdown.h"

#include <algorithm>
#include <tuple>

namespace dft::report {
namespace {

std::string_view own_comp(const Label& label) {
  if (!label.comp.empty()) return label.comp;
  if (label.layer == Layer::libc || label.layer == Layer::hdf5) return "io";
  return label.layer == Layer::mpi || label.layer == Layer::mpi_io ? "comm" : "untagged";
}

// Whether each node has its own function among its callers.
std::vector<bool> reentries(const CallTree& tree) {
  const auto& nodes = tree.nodes();
  // Numbered depth first, a node's descendants are the size - 1 nodes that follow it.
  std::vector<NodeId> size(nodes.size(), 1);
  for (auto id = static_cast<NodeId>(nodes.size() - 1); id != CallTree::root; --id) size[nodes[id].parent] += size[id];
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

std::vector<std::string_view> comp_of_nodes(const CallTree& tree) {
  const auto& nodes = tree.nodes();
  std::vector<std::string_view> comps(nodes.size());
  std::vector<std::string_view> tag_above(nodes.size());
  for (NodeId id = 0; id < nodes.size(); ++id) {
    const Label& label = tree.label(nodes[id]);
    tag_above[id] = label.layer == Layer::application ? std::string_view(label.comp) : tag_above[nodes[id].parent];
    comps[id] = tag_above[id].empty() ? own_comp(label) : tag_above[id];
  }
  return comps;
}

std::map<std::string, Totals> totals_by_comp(const CallTree& tree) {
  const auto comps = comp_of_nodes(tree);
  std::map<std::string, Totals> totals;
  for (NodeId id = 0; id < comps.size(); ++id) {
    if (const Totals& own = tree.nodes()[id].totals; own.calls != 0) totals[std::string(comps[id])] += own;
  }
  return totals;
}

std::vector<Function> totals_by_function(const CallTree& tree) {
  const auto reentered = reentries(tree);
  std::vector<Function> functions(tree.label_count());
  for (NodeId id = 0; id < reentered.size(); ++id) {
    const Node& node = tree.nodes()[id];
    Function& function = functions[node.label];
    if (function.totals.calls == 0) function.label = tree.label(node);
    function.totals += node.totals;
    function.summed += node.totals.inclusive;
    if (reentered[id]) function.totals.inclusive -= node.totals.inclusive;
  }
  const auto uncalled = [](const Function& function) { return function.totals.calls == 0; };
  functions.erase(std::remove_if(functions.begin(), functions.end(), uncalled), functions.end());
  std::sort(functions.begin(), functions.end(), [](const Function& a, const Function& b) {
    return std::tie(b.totals.exclusive, a.label.name, a.label.category, a.label.comp, a.label.owner, a.label.source) <
           std::tie(a.totals.exclusive, b.label.name, b.label.category, b.label.comp, b.label.owner, b.label.source);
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
      image[id] = flat.child(image[node.parent], flat.intern(label));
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
      outermost[id] = found.child(CallTree::root, found.intern(label.name, label.category, "", label.layer));
      own += {node.totals.calls, node.totals.inclusive, node.totals.inclusive};
    }
    found.totals(outermost[id]) += own;
  }
  return found;
}

}  // namespace dft::report
