// A calling-context tree. It has one node for each distinct path of calls, with the totals of all
// the calls that took that path.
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

// A Label whose texts belong to something else, such as an event.
struct LabelView {
  std::string_view name;
  std::string_view category{};
  std::string_view comp{};
  Layer layer = Layer::tracer;
  std::string_view class_name{};
  std::string_view source{};
  std::string_view detail{};

  bool operator==(const LabelView& other) const;
};

// What was called.
struct Label {
  std::string name;
  std::string category;
  std::string comp;
  // The nodes that stand for no call, such as the root, have the tracer's layer.
  Layer layer = Layer::tracer;
  // A function has one of these two if others have the same name.
  std::string class_name{};
  std::string source{};
  // The side of a copy, or the function that opened an OpenMP region.
  std::string detail{};

  LabelView view() const { return {name, category, comp, layer, class_name, source, detail}; }
  bool is_annotated() const { return layer == Layer::application; }

  // Whether it is an annotation in C, C++ or Fortran.
  bool is_compiled() const;
  bool is_fortran() const;

  // Whether it is one thread's share of an OpenMP region.
  bool is_omp_thread() const;

  // "Mesh::load", "sendfile (read)"
  std::string qualified_name() const;
};

struct Totals {
  std::uint64_t calls = 0;
  // With and without the time of callees. Both leave out the guard's own time.
  Nanoseconds inclusive = 0;
  Nanoseconds exclusive = 0;
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
  Nanoseconds summed = 0;  // The plain sum of the durations in the trace.
  std::uint64_t folded_calls = 0;
  std::uint64_t unended_calls = 0;

  Totals& operator+=(const Totals& other);
  void add_bytes(const Totals& other);
};

struct Node {
  NodeId parent = 0;
  LabelId label = 0;
  Totals totals{};  // The bytes are its own, without its callees'.
};

// A node's id is greater than its parent's. So a loop over the ids visits callers first, a loop
// backwards visits callees first, and no depth needs recursion.
class CallTree {
 public:
  static constexpr NodeId root = 0;
  static constexpr LabelId no_function = 0;  // The root's label.

  CallTree();
  // The keys of a copy would still refer to the original's labels, so a tree only moves.
  CallTree(CallTree&&) = default;
  CallTree& operator=(CallTree&&) = default;

  // Adds the label if it is new. A reference to a label stays valid.
  LabelId intern(const LabelView& wanted);
  const Label& label(LabelId id) const { return labels_[id]; }
  const Label& label(const Node& node) const { return labels_[node.label]; }
  std::size_t label_count() const { return labels_.size(); }

  // Adds the node if it is new.
  NodeId child(NodeId parent, LabelId label);
  std::optional<NodeId> find_child(NodeId parent, LabelId label) const;
  const std::vector<Node>& nodes() const { return nodes_; }
  Totals& totals(NodeId node) { return nodes_[node].totals; }

  // An aside is a top-level node that groups calls without a known caller, such as "(aggregated)".
  // Their time may be counted elsewhere too, so it is in no total.
  NodeId aside(std::string_view title);
  bool is_aside(NodeId node) const;

  // Returns this tree's id for each of the other's labels.
  std::vector<LabelId> merge(const CallTree& other);

 private:
  struct LabelHash {
    std::size_t operator()(const LabelView& label) const;
  };

  std::deque<Label> labels_;
  std::unordered_map<LabelView, LabelId, LabelHash> label_ids_;
  std::vector<Node> nodes_;
  std::unordered_map<std::uint64_t, NodeId> children_;
};

// Whether a call is an I/O call, or a library's call inside one. A function of the program that an
// I/O library calls back is neither.
bool is_in_io_call(const Label& called, bool caller_is_in_io_call);

// The same, for each node.
std::vector<bool> io_call_nodes(const CallTree& tree);

// By node: the innermost annotated function at or above it, or CallTree::no_function.
std::vector<LabelId> function_of_nodes(const CallTree& tree);

// A flat tree of the outermost I/O calls that no annotated function encloses, each with the bytes
// of its callees.
CallTree unannotated_io(const CallTree& tree);

}  // namespace dft::report
