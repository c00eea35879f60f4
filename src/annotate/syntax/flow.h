// The control-flow graph of a body, and forward data-flow analysis on it.
//
// Each statement is one node, which stands for the evaluation of its own expression: for an `if`,
// that is the condition. Edges follow the statement tree, the gotos, and jumps hidden in macros.
// Conditions are not evaluated, except for constants as in `while (1)` and `do ... while (0)`.
// A return has no edge, and a handler is reached from its `try`, not from each call within that.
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

  // Gives the states on arrival at each node, over all paths that start at `from` in the `initial`
  // states. `leave(statement, states)` gives the states on leaving a statement.
  template <typename Transfer>
  std::vector<States> propagate(StatementIndex from, States initial, Transfer leave) const {
    std::vector<States> arriving(first_edge_.size());
    arriving[from] = initial;
    std::vector<StatementIndex> pending;
    pending.reserve(first_edge_.size());
    pending.push_back(from);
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

  // The labels that a hidden or computed goto may reach are not tested.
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
  // The edges from one node form a linked list within edges_.
  struct Edge {
    StatementIndex target;
    EdgeIndex next;
  };
  // Where control goes from a statement, given the statements around it.
  struct Targets {
    StatementIndex next;
    StatementIndex on_break;
    StatementIndex on_continue;
    StatementIndex enclosing_switch;
  };

  void connect(StatementIndex from, StatementIndex to);
  void link(const Body& body, StatementIndex node, Targets targets);
  void link_jumps(const Statement& statement, StatementIndex node, Targets targets);
  void link_block(const Body& body, StatementIndex node, Targets targets);
  void link_alternatives(const Body& body, StatementIndex node, Targets targets);
  void link_macro_head(const Body& body, StatementIndex node, Targets targets);
  void link_do_loop(const Body& body, StatementIndex node, Targets targets);
  void link_label(const Body& body, StatementIndex node, Targets targets);
  void link_gotos(const Body& body);

  StatementIndex end_;
  // A node that leads to every label. It is the target of a goto whose label is unknown.
  StatementIndex any_label_;
  std::vector<EdgeIndex> first_edge_;  // of each node
  std::vector<Edge> edges_;
  std::vector<bool> has_default_;  // for each node that is a switch
  bool outer_break_ = false;
  bool outer_continue_ = false;
};

}  // namespace dft::annotate
