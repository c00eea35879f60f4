#include "report/profile/call_tree.h"

namespace dft::report {
namespace {

std::uint64_t edge_key(NodeId parent, LabelId label) { return std::uint64_t{parent} << 32 | label; }

}  // namespace

Totals& Totals::operator+=(const Totals& other) {
  calls += other.calls;
  inclusive += other.inclusive;
  exclusive += other.exclusive;
  bytes_read += other.bytes_read;
  bytes_written += other.bytes_written;
  longest_exclusive = std::max(longest_exclusive, other.longest_exclusive);
  return *this;
}

CallTree::CallTree() { nodes_.push_back({root, intern("all", "", "", Layer::tracer)}); }

LabelId CallTree::intern(std::string_view name, std::string_view category, std::string_view comp, Layer layer,
                         std::string_view owner, std::string_view source) {
  const std::hash<std::string_view> hash_of;
  const std::size_t hash = hash_of(name) + 3 * hash_of(category) + 5 * hash_of(comp);
  for (auto entry = labels_by_hash_.find(hash); entry != labels_by_hash_.end() && entry->first == hash; ++entry) {
    const Label& known = labels_[entry->second];
    if (known.name == name && known.category == category && known.comp == comp && known.layer == layer &&
        known.owner == owner && known.source == source) {
      return entry->second;
    }
  }
  const auto id = static_cast<LabelId>(labels_.size());
  labels_.push_back(
      {std::string(name), std::string(category), std::string(comp), layer, std::string(owner), std::string(source)});
  labels_by_hash_.emplace(hash, id);
  return id;
}

NodeId CallTree::child(NodeId parent, LabelId label) {
  const auto [entry, added] = children_.try_emplace(edge_key(parent, label), static_cast<NodeId>(nodes_.size()));
  if (added) nodes_.push_back({parent, label});
  return entry->second;
}

std::optional<NodeId> CallTree::find_child(NodeId parent, LabelId label) const {
  const auto entry = children_.find(edge_key(parent, label));
  if (entry == children_.end()) return std::nullopt;
  return entry->second;
}

NodeId CallTree::aside(std::string_view title) { return child(root, intern(title, "", "", Layer::tracer)); }

void CallTree::merge(const CallTree& other) {
  std::vector<LabelId> our_label;
  our_label.reserve(other.labels_.size());
  for (const Label& each : other.labels_) our_label.push_back(intern(each));
  std::vector<NodeId> our_node(other.nodes_.size(), root);
  for (NodeId id = 1; id < other.nodes_.size(); ++id) {
    const Node& node = other.nodes_[id];
    our_node[id] = child(our_node[node.parent], our_label[node.label]);
    totals(our_node[id]) += node.totals;
  }
}

}  // namespace dft::report
