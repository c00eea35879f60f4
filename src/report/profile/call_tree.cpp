#include "report/profile/call_tree.h"

#include <tuple>

namespace dft::report {
namespace {

std::uint64_t edge_key(NodeId parent, LabelId label) { return std::uint64_t{parent} << 32 | label; }

auto fields_of(const LabelView& label) {
  return std::tie(label.name, label.category, label.comp, label.layer, label.owner, label.source,
                  label.detail);
}

}  // namespace

std::string Label::qualified_name() const {
  const std::string scoped = owner.empty() ? name : owner + "::" + name;
  return detail.empty() ? scoped : scoped + " (" + detail + ")";
}

Totals& Totals::operator+=(const Totals& other) {
  calls += other.calls;
  inclusive += other.inclusive;
  exclusive += other.exclusive;
  bytes_read += other.bytes_read;
  bytes_written += other.bytes_written;
  summed += other.summed;
  folded_calls += other.folded_calls;
  unended_calls += other.unended_calls;
  return *this;
}

CallTree::CallTree() { nodes_.push_back({root, intern({"all"})}); }

LabelId CallTree::intern(const LabelView& wanted) {
  const std::hash<std::string_view> hash_of;
  std::size_t hash = hash_of(wanted.name);
  for (const std::string_view part : {wanted.comp, wanted.owner, wanted.source, wanted.detail}) {
    if (!part.empty()) hash = 31 * hash + hash_of(part);
  }
  for (auto entry = labels_by_hash_.find(hash);
       entry != labels_by_hash_.end() && entry->first == hash; ++entry) {
    const LabelView known = labels_[entry->second].view();
    if (fields_of(known) == fields_of(wanted)) return entry->second;
  }
  const auto id = static_cast<LabelId>(labels_.size());
  labels_.push_back({std::string(wanted.name), std::string(wanted.category),
                     std::string(wanted.comp), wanted.layer, std::string(wanted.owner),
                     std::string(wanted.source), std::string(wanted.detail)});
  labels_by_hash_.emplace(hash, id);
  return id;
}

NodeId CallTree::child(NodeId parent, LabelId label) {
  const auto [entry, added] =
      children_.try_emplace(edge_key(parent, label), static_cast<NodeId>(nodes_.size()));
  if (added) nodes_.push_back({parent, label});
  return entry->second;
}

std::optional<NodeId> CallTree::find_child(NodeId parent, LabelId label) const {
  const auto entry = children_.find(edge_key(parent, label));
  if (entry == children_.end()) return std::nullopt;
  return entry->second;
}

NodeId CallTree::aside(std::string_view title) { return child(root, intern({title})); }

std::vector<LabelId> CallTree::merge(const CallTree& other) {
  std::vector<LabelId> our_label;
  our_label.reserve(other.labels_.size());
  for (const Label& each : other.labels_) our_label.push_back(intern(each.view()));
  std::vector<NodeId> our_node(other.nodes_.size(), root);
  for (NodeId id = 1; id < other.nodes_.size(); ++id) {
    const Node& node = other.nodes_[id];
    our_node[id] = child(our_node[node.parent], our_label[node.label]);
    totals(our_node[id]) += node.totals;
  }
  return our_label;
}

}  // namespace dft::report
