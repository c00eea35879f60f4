// When code can run, relative to a pair of calls that open and close something: DFTracer's INIT and
// FINI, or MPI_Init and MPI_Finalize. The phases are before, within and after that pair.
//
// It is an interprocedural data-flow analysis in two passes. The first gives each function that
// reaches the pair a summary: the phases in which it returns, for each phase of entry. The second
// starts at each main() that reaches the opening call, and passes the phases down to every callee.
//
// Conditions are not evaluated, and threads and handlers are left out: see hazards.h for those.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "annotate/analysis/call_graph.h"
#include "annotate/syntax/flow.h"

namespace dft::annotate {

enum Phase : States {
  phase_before = 1 << 0,
  phase_within = 1 << 1,
  phase_after = 1 << 2,
  // These two are weaker forms of "before" and "after". A callee gets them if the call is a guess.
  // It also gets them if the call is reached both within the pair and outside it, because a
  // condition that we do not evaluate may rule out the paths outside.
  phase_maybe_before = 1 << 3,
  phase_maybe_after = 1 << 4,
  // These are the weakest. The way to the callee has a CallEdge::Kind::possible edge.
  phase_remotely_before = 1 << 5,
  phase_remotely_after = 1 << 6,
};

constexpr States any_before = phase_before | phase_maybe_before | phase_remotely_before;
constexpr States any_after = phase_after | phase_maybe_after | phase_remotely_after;

class Phases {
 public:
  // `has_feature_macro` says that all annotations stand under one #if. A function's variant without
  // the pair is then taken to be the build in which nothing is traced, and is left out.
  Phases(const CallGraph& graph, const Symbols& symbols, Trait opens, Trait closes,
         bool has_feature_macro = false);

  // Whether such a variant was left out.
  bool can_be_compiled_out() const { return can_be_compiled_out_; }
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
  bool changes_phase(NodeIndex node) const { return graph_.reaches(node, opens_ | closes_); }
  // The caller through which it is most certainly reached outside phase_within, or no_index.
  NodeIndex outside_caller(NodeIndex node) const { return outside_caller_[node]; }

 private:
  // The phases in which a function returns, when it is entered before, within and after the pair.
  using Summary = std::array<States, 3>;
  // What one statement calls.
  struct Step {
    Traits traits = 0;
    std::vector<CallEdge> callees;
  };
  // Only the variants of functions that change the phase have one.
  struct VariantFlow {
    Flow flow;
    std::vector<Step> steps;       // by statement
    std::vector<States> arriving;  // by statement; empty if no program reaches the function
  };

  void prepare(const Function& function, const Symbols& symbols, bool has_feature_macro);
  void summarise(const std::vector<NodeIndex>& nodes);
  States compute_return(NodeIndex node, States entry) const;
  States compute_return(const Variant& variant, States entry) const;
  States returned(NodeIndex node, States entry) const;
  States after_step(const Step& step, States states) const;
  std::vector<States> propagate(const VariantFlow& variant, States entry) const;
  void enter(const CallEdge& edge, States states, NodeIndex caller);
  void visit(NodeIndex node);
  void visit_statements(const Variant& variant, NodeIndex node);

  const CallGraph& graph_;
  Trait opens_;
  Trait closes_;
  std::map<const Variant*, VariantFlow> flows_;
  std::map<NodeIndex, Summary> summaries_;
  std::vector<States> entry_;              // by node
  std::vector<NodeIndex> outside_caller_;  // by node
  std::vector<NodeIndex> pending_;         // whose entry has grown since their last visit
  bool can_be_compiled_out_ = false;
};

}  // namespace dft::annotate
