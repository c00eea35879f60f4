#include "annotate/analysis/phases.h"

#include <utility>

#include "annotate/analysis/statement_queries.h"

namespace dft::annotate {
namespace {

constexpr std::array<States, 3> plain_phases{phase_before, phase_within, phase_after};

// Replaces each kind of "before" with `before`, and each kind of "after" with `after`.
States regraded(States states, Phase before, Phase after) {
  States result = states & phase_within;
  if ((states & any_before) != 0) result |= before;
  if ((states & any_after) != 0) result |= after;
  return result;
}

// Drops the distinction between certain, maybe and remotely.
States plain(States states) { return regraded(states, phase_before, phase_after); }

// Turns what is certain into a maybe.
States as_guess(States states) {
  constexpr States remote = phase_remotely_before | phase_remotely_after;
  return (states & remote) | regraded(states & ~remote, phase_maybe_before, phase_maybe_after);
}

// If some paths arrive within the pair, a condition may well rule the others out.
States as_guess_if_mixed(States states) {
  return (states & phase_within) == 0 ? states : as_guess(states);
}

// How sure it is that code runs outside the pair.
enum class Certainty { never, remotely, maybe, certainly };

Certainty certainty(States states) {
  if ((states & (phase_before | phase_after)) != 0) return Certainty::certainly;
  if ((states & (phase_maybe_before | phase_maybe_after)) != 0) return Certainty::maybe;
  return (states & ~phase_within) != 0 ? Certainty::remotely : Certainty::never;
}

States moved(States states, Phase from, Phase to) {
  return (states & from) != 0 ? (states & ~from) | to : states;
}

}  // namespace

Phases::Phases(const CallGraph& graph, const Symbols& symbols, Trait opens, Trait closes,
               bool has_feature_macro)
    : graph_(graph),
      opens_(opens),
      closes_(closes),
      entry_(graph.size()),
      outside_caller_(graph.size(), no_index) {
  std::vector<NodeIndex> changing;
  for (NodeIndex node = 0; node < graph.size(); ++node) {
    if (!changes_phase(node)) continue;
    changing.push_back(node);
    if (graph.function(node) != nullptr) prepare(*graph.function(node), symbols, has_feature_macro);
  }
  summarise(changing);
  for (const Function* function : graph.functions()) {
    if (function->is_main() && graph.reaches(function->node, opens)) {
      enter({function->node}, phase_before, no_index);
    }
  }
  while (!pending_.empty()) {
    const NodeIndex node = pending_.back();
    pending_.pop_back();
    visit(node);
  }
}

void Phases::prepare(const Function& function, const Symbols& symbols, bool has_feature_macro) {
  if (function.problem) return;
  UseScanner scanner(symbols, *function.file);
  for (const Variant& variant : function.variants) {
    std::vector<Step> steps;
    Traits reached = 0;
    for (StatementIndex statement = 0; statement < variant.size(); ++statement) {
      // The outer block stands for a constructor's initialisers.
      const NameUses calls = statement == outer_block && function.file->is_cpp()
                                 ? scanner.of_range(variant.tokens, variant.initialisers())
                                 : scanner.of_statement(variant, statement);
      steps.push_back({calls.traits, graph_.callees(calls, *function.file)});
      if (has_feature_macro) reached |= graph_.traits(calls, *function.file);
    }
    const bool is_untraced = variant.annotations.empty() && (reached & (opens_ | closes_)) == 0;
    if (has_feature_macro && function.variants.size() > 1 && is_untraced) {
      can_be_compiled_out_ = true;
    } else {
      flows_.emplace(&variant, VariantFlow{Flow(variant), std::move(steps), {}});
    }
  }
}

// Summaries only grow, so recursion settles after a few rounds.
void Phases::summarise(const std::vector<NodeIndex>& nodes) {
  for (const NodeIndex node : nodes) summaries_[node] = {};
  std::vector<NodeIndex> queue = nodes;
  std::vector<bool> is_queued(graph_.size(), true);
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const NodeIndex node = queue[next];
    is_queued[node] = false;
    Summary summary = summaries_[node];
    for (std::size_t phase = 0; phase < summary.size(); ++phase) {
      summary[phase] |= compute_return(node, plain_phases[phase]);
    }
    if (summary == summaries_[node]) continue;
    summaries_[node] = summary;
    for (const CallEdge& caller : graph_.callers(node)) {
      if (!changes_phase(caller.node) || is_queued[caller.node]) continue;
      is_queued[caller.node] = true;
      queue.push_back(caller.node);
    }
  }
}

// The phases in which the node returns, by the summaries that its callees have so far.
States Phases::compute_return(NodeIndex node, States entry) const {
  const Function* function = graph_.function(node);
  if (function != nullptr && function->problem) return after_step({graph_.traits(node), {}}, entry);
  States states = 0;
  if (function == nullptr) {
    for (const CallEdge& edge : graph_.callees(node)) states |= returned(edge.node, entry);
  } else {
    for (const Variant& variant : function->variants) states |= compute_return(variant, entry);
  }
  return states;
}

States Phases::compute_return(const Variant& variant, States entry) const {
  const auto known = flows_.find(&variant);
  if (known == flows_.end()) return 0;
  const std::vector<States> arriving = propagate(known->second, entry);
  States states = arriving[known->second.flow.end()];
  for (StatementIndex at = 0; at < variant.size(); ++at) {
    if (variant[at].kind == Stmt::return_ || variant[at].effect.may_return) {
      states |= after_step(known->second.steps[at], arriving[at]);
    }
  }
  return states;
}

// Looks up in the node's summary in which phases it returns.
States Phases::returned(NodeIndex node, States entry) const {
  const auto summary = summaries_.find(node);
  if (summary == summaries_.end()) return entry;
  States states = 0;
  for (std::size_t phase = 0; phase < plain_phases.size(); ++phase) {
    if ((plain(entry) & plain_phases[phase]) != 0) states |= summary->second[phase];
  }
  return states;
}

States Phases::after_step(const Step& step, States states) const {
  States changed = 0;
  bool changes = false;
  for (const CallEdge& edge : step.callees) {
    if (edge.kind != CallEdge::Kind::direct || !changes_phase(edge.node)) continue;
    changes = true;
    changed |= returned(edge.node, states);
  }
  // A function that opens on some paths only has failed on the others, and its caller gives up.
  if (changes) states = (changed & phase_within) != 0 ? changed & ~phase_before : changed;
  if ((step.traits & opens_) != 0) states = moved(states, phase_before, phase_within);
  if ((step.traits & closes_) != 0) states = moved(states, phase_within, phase_after);
  return states;
}

std::vector<States> Phases::propagate(const VariantFlow& variant, States entry) const {
  return variant.flow.propagate(outer_block, entry, [&](StatementIndex at, States states) {
    return after_step(variant.steps[at], states);
  });
}

void Phases::enter(const CallEdge& edge, States states, NodeIndex caller) {
  if (edge.is_guess) states = as_guess(states);
  if (edge.kind == CallEdge::Kind::possible) {
    states = regraded(states, phase_remotely_before, phase_remotely_after);
  }
  States& entry = entry_[edge.node];
  if ((entry | states) == entry) return;
  if (certainty(states) > certainty(entry)) outside_caller_[edge.node] = caller;
  entry |= states;
  pending_.push_back(edge.node);
}

// Passes the phases of a node's entry on to its callees.
void Phases::visit(NodeIndex node) {
  const Function* function = graph_.function(node);
  States states = entry_[node];
  if (function != nullptr && changes_phase(node)) {
    if (!function->problem) {
      for (const Variant& variant : function->variants) visit_statements(variant, node);
      return;
    }
    // The order of its calls is unknown, so each may be made in any phase that it goes through.
    states = as_guess_if_mixed(plain(states) | phase_within | returned(node, states));
  }
  for (const CallEdge& edge : graph_.callees(node)) enter(edge, states, node);
}

void Phases::visit_statements(const Variant& variant, NodeIndex node) {
  const auto entry = flows_.find(&variant);
  if (entry == flows_.end()) return;
  VariantFlow& known = entry->second;
  known.arriving = propagate(known, plain(entry_[node]));
  for (StatementIndex at = 0; at < variant.size(); ++at) {
    for (const CallEdge& edge : known.steps[at].callees) {
      // A function that is only mentioned here is called later, if at all.
      if (edge.kind == CallEdge::Kind::possible && changes_phase(edge.node)) continue;
      enter(edge, as_guess_if_mixed(known.arriving[at]), node);
    }
  }
}

States Phases::at_statement(const Function& function, const Variant& variant,
                            StatementIndex statement) const {
  const auto known = flows_.find(&variant);
  if (known == flows_.end() || known->second.arriving.empty()) return plain(on_entry(function));
  return known->second.arriving[statement];
}

States Phases::after_statement(const Variant& variant, StatementIndex statement) const {
  const auto known = flows_.find(&variant);
  if (known == flows_.end() || known->second.arriving.empty()) return 0;
  return after_step(known->second.steps[statement], known->second.arriving[statement]);
}

}  // namespace dft::annotate
