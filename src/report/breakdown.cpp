#include "report/breakdown.h"

#include <algorithm>
#include <functional>
#include <tuple>

namespace dft::report {
namespace {

std::string_view own_comp(const Label& label) {
  if (!label.comp.empty()) return label.comp;
  if (label.layer == Layer::libc || label.layer == Layer::hdf5) return "io";
  return label.layer == Layer::mpi || label.layer == Layer::mpi_io ? "comm" : "untagged";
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
  std::vector<Totals> totals(tree.label_count());
  for (const Node& node : tree.nodes()) totals[node.label] += node.totals;
  std::vector<Function> functions;
  for (LabelId id = 0; id < totals.size(); ++id) {
    if (totals[id].calls != 0) functions.push_back({tree.label(id), totals[id]});
  }
  std::sort(functions.begin(), functions.end(), [](const Function& a, const Function& b) {
    return std::tie(b.totals.exclusive, a.label.name, a.label.category, a.label.comp) <
           std::tie(a.totals.exclusive, b.label.name, b.label.category, b.label.comp);
  });
  return functions;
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

std::vector<Imbalance> imbalances(const std::vector<Rank>& ranks, const std::vector<std::string>& comps) {
  std::vector<const Rank*> peers;
  for (const Rank& rank : ranks) {
    if (rank.process.state == trace::State::whole && !rank.process.forked) peers.push_back(&rank);
  }
  // Beside an MPI job, its launcher and other helpers are no peers.
  const auto unranked = [](const Rank* rank) { return !rank->process.rank; };
  if (!std::all_of(peers.begin(), peers.end(), unranked)) {
    peers.erase(std::remove_if(peers.begin(), peers.end(), unranked), peers.end());
  } else {
    const auto differ = [](const Rank* a, const Rank* b) { return a->process.program != b->process.program; };
    if (std::adjacent_find(peers.begin(), peers.end(), differ) != peers.end()) peers.clear();
  }
  std::vector<Imbalance> found;
  if (peers.size() < 2) return found;

  const auto measure = [&](Imbalance spread, const std::function<std::uint64_t(const Rank&)>& value_of) {
    spread.least = value_of(*peers.front());
    for (const Rank* peer : peers) {
      const std::uint64_t value = value_of(*peer);
      if (value > spread.most) spread.most_in = peer->process.label();
      spread.most = std::max(spread.most, value);
      spread.least = std::min(spread.least, value);
      spread.mean += static_cast<double>(value);
    }
    spread.mean /= static_cast<double>(peers.size());
    if (spread.most != 0) found.push_back(std::move(spread));
  };
  for (const auto& comp : comps) {
    measure({comp}, [&](const Rank& rank) {
      const auto entry = rank.by_comp.find(comp);
      return entry != rank.by_comp.end() ? entry->second.exclusive : 0;
    });
  }
  measure({"bytes read", false}, [](const Rank& rank) { return rank.all.bytes_read; });
  measure({"bytes written", false}, [](const Rank& rank) { return rank.all.bytes_written; });
  return found;
}

}  // namespace dft::report
