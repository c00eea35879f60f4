// A calling-context tree: one node for each distinct path of calls.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "trace/event.h"

namespace dft::report {

using trace::Layer;
using trace::Nanoseconds;
using LabelId = std::uint32_t;
using NodeId = std::uint32_t;

// What was called, as views into an event or a Label.
struct LabelView {
  std::string_view name;
  std::string_view category{};
  std::string_view comp{};
  Layer layer = Layer::tracer;
  std::string_view owner{};
  std::string_view source{};
  std::string_view detail{};
};

// What was called.
struct Label {
  std::string name;
  std::string category;
  std::string comp;
  Layer layer = Layer::tracer;  // The tree's own nodes, such as the root, are the tracer's.
  // The class and the source file that tell it from its namesakes, if it has any.
  std::string owner{};
  std::string source{};
  std::string detail{};  // The side of a copy, or the function that opened an OpenMP region.

  LabelView view() const { return {name, category, comp, layer, owner, source, detail}; }
  bool is_annotated() const { return layer == Layer::application; }
  bool is_compiled() const {
    return category == "C_APP" || category == "CPP_APP" || category == "FORTRAN_APP";
  }
  std::string qualified_name() const;  // "Mesh::load", "sendfile (read)"
};

struct Totals {
  std::uint64_t calls = 0;
  Nanoseconds inclusive = 0;  // Like `exclusive`, without the guard's own time.
  Nanoseconds exclusive = 0;
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
  Nanoseconds summed = 0;  // The plain sum of the durations in the trace.
  std::uint64_t folded_calls = 0;
  std::uint64_t unended_calls = 0;

  Totals& operator+=(const Totals& other);
};

struct Node {
  NodeId parent = 0;
  LabelId label = 0;
  Totals totals{};  // The bytes are its own, without its callees'.
};

// A parent comes before its children, so a plain loop visits any depth.
class CallTree {
 public:
  static constexpr NodeId root = 0;
  static constexpr LabelId no_function = 0;  // The root's label.

  CallTree();

  LabelId intern(const LabelView& wanted);
  const Label& label(LabelId id) const { return labels_[id]; }
  const Label& label(const Node& node) const { return labels_[node.label]; }
  std::size_t label_count() const { return labels_.size(); }

  NodeId child(NodeId parent, LabelId label);  // Made if need be.
  std::optional<NodeId> find_child(NodeId parent, LabelId label) const;
  const std::vector<Node>& nodes() const { return nodes_; }
  Totals& totals(NodeId node) { return nodes_[node].totals; }

  // A top-level node for calls that have no known place, and whose time may be counted elsewhere
  // too.
  NodeId aside(std::string_view title);
  bool is_aside(NodeId node) const {
    return node != root && label(nodes_[node]).layer == Layer::tracer;
  }

  // Returns this tree's id for each of the other's labels.
  std::vector<LabelId> merge(const CallTree& other);

 private:
  std::deque<Label> labels_;  // A reference to a label stays valid.
  std::unordered_multimap<std::size_t, LabelId> labels_by_hash_;
  std::vector<Node> nodes_;
  std::unordered_map<std::uint64_t, NodeId> children_;
};

}  // namespace dft::report
