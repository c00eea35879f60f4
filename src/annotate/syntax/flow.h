// The control-flow graph of a body: one node for each statement, standing for the evaluation of its
// own expression.
#pragma once

#include <cstdint>
#include <vector>

#include "annotate/syntax/statements.h"

namespace dft::annotate {

// A set of up to eight states, as bits. Empty means that no path arrives.
using States = std::uint8_t;

class Flow {
 public:
  explicit Flow(const Body& body);

  // The node for falling off the closing brace.
  StatementIndex end() const { return end_; }
  // Whether a break or continue has no loop in this body, which happens in macros.
  bool has_outer_break() const { return outer_break_; }
  bool has_outer_continue() const { return outer_continue_; }

  // The states on arrival at each node, over all paths. `leave(statement, states)` gives those on
  // leaving it.
  template <typename Transfer>
  std::vector<States> propagate(StatementIndex from, States initial, Transfer leave) const {
    std::vector<States> arriving(first_edge_.size());
    arriving[from] = initial;
    std::vector<StatementIndex> pending{from};
    while (!pending.empty()) {
      const StatementIndex node = pending.back();
      pending.pop_back();
      const States leaving = node < end_ ? leave(node, arriving[node]) : arriving[node];
      for (EdgeIndex edge = first_edge_[node]; edge != no_index; edge = edges_[edge].next) {
        States& target = arriving[edges_[edge].target];
        if ((target | leaving) == target) continue;
        target |= leaving;
        pending.push_back(edges_[edge].target);
      }
    }
    return arriving;
  }

  template <typename Test>
  bool any_successor(StatementIndex node, Test test) const {
    for (EdgeIndex edge = first_edge_[node]; edge != no_index; edge = edges_[edge].next) {
      if (edges_[edge].target != any_label_ && test(edges_[edge].target)) return true;
    }
    return false;
  }

  std::vector<States> reachable_from(StatementIndex from) const {
    return propagate(from, 1, [](StatementIndex, States states) { return states; });
  }

 private:
  using EdgeIndex = std::uint32_t;
  struct Edge {
    StatementIndex target;
    EdgeIndex next;
  };
  struct Targets {
    StatementIndex next;
    StatementIndex on_break;
    StatementIndex on_continue;
    StatementIndex selection;
  };

  void connect(StatementIndex from, StatementIndex to);
  void link(const Body& body, StatementIndex node, Targets targets);
  void link_hidden_jumps(const Effect& effect, StatementIndex node, const Targets& targets);
  void link_gotos(const Body& body);

  StatementIndex end_;
  StatementIndex any_label_;  // leads to every label: the target of a goto that a macro hides
  std::vector<EdgeIndex> first_edge_;
  std::vector<Edge> edges_;
  std::vector<bool> has_default_;
  bool outer_break_ = false;
  bool outer_continue_ = false;
};

}  // namespace dft::annotate
