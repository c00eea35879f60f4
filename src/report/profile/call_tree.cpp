#include "report/profile/call_tree.h"

#include <tuple>

#include "dftracer/format.h"
#include "support/text.h"

namespace dft::report {
namespace {

std::uint64_t edge_key(NodeId parent, LabelId label) { return std::uint64_t{parent} << 32 | label; }

auto fields_of(const LabelView& label) {
  return std::tie(label.name, label.category, label.comp, label.layer, label.class_name,
                  label.source, label.detail);
}

}  // namespace

bool LabelView::operator==(const LabelView& other) const {
  return fields_of(*this) == fields_of(other);
}

bool Label::is_compiled() const {
  const auto& compiled = dftracer::category::compiled;
  return std::find(std::begin(compiled), std::end(compiled), category) != std::end(compiled);
}

bool Label::is_fortran() const { return category == dftracer::category::fortran_app; }

bool Label::is_omp_thread() const {
  return layer == Layer::openmp && name == dftracer::record::omp_thread;
}

std::string Label::qualified_name() const {
  const std::string scoped = class_name.empty() ? name : class_name + "::" + name;
  return detail.empty() ? scoped : scoped + " (" + detail + ")";
}

Totals& Totals::operator+=(const Totals& other) {
  calls += other.calls;
  inclusive += other.inclusive;
  exclusive += other.exclusive;
  add_bytes(other);
  summed += other.summed;
  folded_calls += other.folded_calls;
  unended_calls += other.unended_calls;
  return *this;
}

void Totals::add_bytes(const Totals& other) {
  bytes_read += other.bytes_read;
  bytes_written += other.bytes_written;
}

std::size_t CallTree::LabelHash::operator()(const LabelView& label) const {
  const std::hash<std::string_view> hash_of;
  std::size_t hash = hash_of(label.name);
  for (const std::string_view part : {label.comp, label.class_name, label.source, label.detail}) {
    if (!part.empty()) hash = 31 * hash + hash_of(part);
  }
  return hash;
}

CallTree::CallTree() { nodes_.push_back({root, intern({"all"})}); }

LabelId CallTree::intern(const LabelView& wanted) {
  const auto known = label_ids_.find(wanted);
  if (known != label_ids_.end()) return known->second;
  const auto id = static_cast<LabelId>(labels_.size());
  labels_.push_back({std::string(wanted.name), std::string(wanted.category),
                     std::string(wanted.comp), wanted.layer, std::string(wanted.class_name),
                     std::string(wanted.source), std::string(wanted.detail)});
  label_ids_.emplace(labels_.back().view(), id);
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

bool CallTree::is_aside(NodeId node) const {
  return node != root && label(nodes_[node]).layer == Layer::tracer;
}

std::vector<LabelId> CallTree::merge(const CallTree& other) {
  std::vector<LabelId> our_label;
  our_label.reserve(other.labels_.size());
  for (const Label& theirs : other.labels_) our_label.push_back(intern(theirs.view()));
  std::vector<NodeId> our_node(other.nodes_.size(), root);
  for (NodeId id = 1; id < other.nodes_.size(); ++id) {
    const Node& theirs = other.nodes_[id];
    our_node[id] = child(our_node[theirs.parent], our_label[theirs.label]);
    totals(our_node[id]) += theirs.totals;
  }
  return our_label;
}

bool is_in_io_call(const Label& called, bool caller_is_in_io_call) {
  return trace::is_io(called.layer) || (caller_is_in_io_call && !called.is_annotated());
}

std::vector<bool> io_call_nodes(const CallTree& tree) {
  const auto& nodes = tree.nodes();
  std::vector<bool> in_io_call(nodes.size());
  for (NodeId id = 1; id < nodes.size(); ++id) {
    in_io_call[id] = is_in_io_call(tree.label(nodes[id]), in_io_call[nodes[id].parent]);
  }
  return in_io_call;
}

std::vector<LabelId> function_of_nodes(const CallTree& tree) {
  const auto& nodes = tree.nodes();
  std::vector<LabelId> functions(nodes.size(), CallTree::no_function);
  for (NodeId id = 1; id < nodes.size(); ++id) {
    const Node& node = nodes[id];
    functions[id] = tree.label(node).is_annotated() ? node.label : functions[node.parent];
  }
  return functions;
}

CallTree unannotated_io(const CallTree& tree) {
  const auto& nodes = tree.nodes();
  CallTree found;
  // By node: whether it is in an annotated function or an aside, and the node of `found` for the
  // outermost I/O call at or above it.
  std::vector<bool> excluded(nodes.size());
  std::vector<NodeId> outermost(nodes.size(), CallTree::root);
  for (NodeId id = 1; id < nodes.size(); ++id) {
    const Node& node = nodes[id];
    const Label& label = tree.label(node);
    excluded[id] = excluded[node.parent] || label.is_annotated() || tree.is_aside(id);
    outermost[id] = outermost[node.parent];
    if (excluded[id] || !trace::is_io(label.layer)) continue;

    if (outermost[id] != CallTree::root) {
      found.totals(outermost[id]).add_bytes(node.totals);
      continue;
    }
    outermost[id] = found.child(CallTree::root, found.intern(label.view()));
    Totals with_callees = node.totals;
    with_callees.exclusive = with_callees.inclusive;
    found.totals(outermost[id]) += with_callees;
  }
  return found;
}

}  // namespace dft::report
