// When code can run, relative to a pair of calls that open and close something: DFTracer's INIT and
// FINI, or MPI_Init and MPI_Finalize. Followed from each main() that reaches the opening call, path
// by path and across files.
#pragma once

#include <array>
#include <map>

#include "annotate/analysis/call_graph.h"
#include "annotate/syntax/flow.h"

namespace dft::annotate {

enum Phase : States {
  phase_before = 1 << 0,
  phase_within = 1 << 1,
  phase_after = 1 << 2,
  // A callee's entry, if the call is a guess, or if some paths reach it within and conditions may
  // rule out the rest.
  phase_maybe_before = 1 << 3,
  phase_maybe_after = 1 << 4,
  // The same, if only a CallEdge::Kind::possible edge leads there.
  phase_remotely_before = 1 << 5,
  phase_remotely_after = 1 << 6,
};

constexpr States any_before = phase_before | phase_maybe_before | phase_remotely_before;
constexpr States any_after = phase_after | phase_maybe_after | phase_remotely_after;

class Phases {
 public:
  // With `has_switch`, a function's variant without the pair is taken to be the build in which
  // nothing is traced.
  Phases(const CallGraph& graph, const Symbols& symbols, Trait opens, Trait closes,
         bool has_switch = false);

  // Whether such a variant was left out.
  bool can_be_switched_off() const { return can_be_switched_off_; }
  // The phases in which it is called; none if no program reaches it.
  States on_entry(const Function& function) const { return entry_[function.node]; }
  // The phases in which it returns, if called in `entry`.
  States on_return(const Function& function, States entry) const {
    return returned(function.node, entry);
  }
  // The phases on arrival at a statement, or at Flow::end().
  States at_statement(const Function& function, const Variant& variant,
                      StatementIndex statement) const;
  // The phases once a statement's own expression has been evaluated.
  States after_statement(const Variant& variant, StatementIndex statement) const;
  bool changes_phase(NodeIndex node) const {
    return (graph_.traits(node) & (opens_ | closes_)) != 0;
  }
  // The caller through which it is most certainly reached outside phase_within, or no_index.
  NodeIndex outside_caller(NodeIndex node) const { return outside_caller_[node]; }

 private:
  struct Step {
    Traits traits = 0;
    std::vector<CallEdge> callees;
  };
  struct Analysis {
    Flow flow;
    std::vector<Step> steps;
    std::vector<States> arriving;
  };

  void prepare(const Function& function, const Symbols& symbols, bool has_switch);
  void summarise(const std::vector<NodeIndex>& nodes);
  States returned(NodeIndex node, States entry) const;
  States after_step(const Step& step, States states) const;
  std::vector<States> run(const Analysis& analysis, States entry) const;
  void enter(const CallEdge& edge, States states, NodeIndex caller);
  void visit(NodeIndex node);

  const CallGraph& graph_;
  Trait opens_;
  Trait closes_;
  std::map<const Variant*, Analysis> analyses_;
  std::map<NodeIndex, std::array<States, 3>> summaries_;  // for an entry before, within and after
  std::vector<States> entry_;
  std::vector<NodeIndex> outside_caller_;
  std::vector<NodeIndex> pending_;
  bool can_be_switched_off_ = false;
};

}  // namespace dft::annotate
