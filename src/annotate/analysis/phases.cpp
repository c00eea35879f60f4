#include "annotate/analysis/phases.h"

namespace dft::annotate {
namespace {

constexpr std::array<States, 3> plain_phases{phase_before, phase_within, phase_after};

// Moves whatever is not within to the given pair of phases.
States graded(States states, Phase before, Phase after) {
  return (states & phase_within) | ((states & any_before) != 0 ? before : 0) |
         ((states & any_after) != 0 ? after : 0);
}

States plain(States states) { return graded(states, phase_before, phase_after); }

States as_guess(States states) {
  constexpr States remote = phase_remotely_before | phase_remotely_after;
  return (states & remote) | graded(states & ~remote, phase_maybe_before, phase_maybe_after);
}

States softened(States states) { return (states & phase_within) == 0 ? states : as_guess(states); }

int certainty(States states) {
  if ((states & (phase_before | phase_after)) != 0) return 3;
  if ((states & (phase_maybe_before | phase_maybe_after)) != 0) return 2;
  return (states & ~phase_within) != 0 ? 1 : 0;
}

States moved(States states, Phase from, Phase to) {
  return (states & from) != 0 ? (states & ~from) | to : states;
}

}  // namespace

Phases::Phases(const CallGraph& graph, const Symbols& symbols, Trait opens, Trait closes,
               bool has_switch)
    : graph_(graph),
      opens_(opens),
      closes_(closes),
      entry_(graph.size()),
      outside_caller_(graph.size(), no_index) {
  std::vector<NodeIndex> changing;
  for (NodeIndex node = 0; node < graph.size(); ++node) {
    if (!changes_phase(node)) continue;
    changing.push_back(node);
    if (graph.function(node) != nullptr) prepare(*graph.function(node), symbols, has_switch);
  }
  summarise(changing);
  for (const Function* function : graph.functions()) {
    if (function->is_main() && (graph.traits(function->node) & opens) != 0)
      enter({function->node}, phase_before, no_index);
  }
  while (!pending_.empty()) {
    const NodeIndex node = pending_.back();
    pending_.pop_back();
    visit(node);
  }
}

void Phases::prepare(const Function& function, const Symbols& symbols, bool has_switch) {
  if (function.problem) return;
  UseScanner scanner(symbols, *function.file);
  for (const Variant& variant : function.variants) {
    std::vector<Step> steps;
    Traits reached = 0;
    for (StatementIndex statement = 0; statement < variant.size(); ++statement) {
      // The outer block stands for a constructor's initialisers.
      const NameUses calls = statement == 0 && function.file->is_cpp()
                                 ? scanner.of_range(variant.tokens, variant.initialisers())
                                 : scanner.of_statement(variant, statement);
      steps.push_back({calls.traits, graph_.callees(calls, *function.file)});
      if (has_switch) reached |= graph_.traits(calls, *function.file);
    }
    if (has_switch && function.variants.size() > 1 && variant.annotations.empty() &&
        (reached & (opens_ | closes_)) == 0) {
      can_be_switched_off_ = true;
    } else {
      analyses_.emplace(&variant, Analysis{Flow(variant), std::move(steps), {}});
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
    const Function* function = graph_.function(node);
    std::array<States, 3> summary = summaries_[node];
    for (std::size_t phase = 0; phase < summary.size(); ++phase) {
      const States entry = plain_phases[phase];
      if (function == nullptr) {
        for (const CallEdge& edge : graph_.callees(node))
          summary[phase] |= returned(edge.node, entry);
      } else if (function->problem) {
        summary[phase] |= after_step({graph_.traits(node), {}}, entry);
      } else {
        for (const Variant& variant : function->variants) {
          if (analyses_.count(&variant) == 0) continue;
          const Analysis& analysis = analyses_.at(&variant);
          const std::vector<States> arriving = run(analysis, entry);
          summary[phase] |= arriving[analysis.flow.end()];
          for (StatementIndex at = 0; at < variant.size(); ++at) {
            if (variant[at].kind != Stmt::return_ && !variant[at].effect.may_return) continue;
            summary[phase] |= after_step(analysis.steps[at], arriving[at]);
          }
        }
      }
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

std::vector<States> Phases::run(const Analysis& analysis, States entry) const {
  return analysis.flow.propagate(0, entry, [&](StatementIndex at, States states) {
    return after_step(analysis.steps[at], states);
  });
}

void Phases::enter(const CallEdge& edge, States states, NodeIndex caller) {
  if (edge.is_guess) states = as_guess(states);
  if (edge.kind == CallEdge::Kind::possible)
    states = graded(states, phase_remotely_before, phase_remotely_after);
  States& entry = entry_[edge.node];
  if ((entry | states) == entry) return;
  if (certainty(states) > certainty(entry)) outside_caller_[edge.node] = caller;
  entry |= states;
  pending_.push_back(edge.node);
}

void Phases::visit(NodeIndex node) {
  const Function* function = graph_.function(node);
  if (function == nullptr || !changes_phase(node) || function->problem) {
    const bool is_unknown = function != nullptr && changes_phase(node);
    const States states =
        is_unknown ? softened(plain(entry_[node]) | phase_within | returned(node, entry_[node]))
                   : entry_[node];
    for (const CallEdge& edge : graph_.callees(node)) enter(edge, states, node);
    return;
  }
  for (const Variant& variant : function->variants) {
    if (analyses_.count(&variant) == 0) continue;
    Analysis& analysis = analyses_.at(&variant);
    analysis.arriving = run(analysis, plain(entry_[node]));
    for (StatementIndex at = 0; at < variant.size(); ++at) {
      for (const CallEdge& edge : analysis.steps[at].callees) {
        // A function that is only mentioned here is called later, if at all.
        if (edge.kind == CallEdge::Kind::possible && changes_phase(edge.node)) continue;
        enter(edge, softened(analysis.arriving[at]), node);
      }
    }
  }
}

States Phases::at_statement(const Function& function, const Variant& variant,
                            StatementIndex statement) const {
  const auto analysis = analyses_.find(&variant);
  if (analysis == analyses_.end() || analysis->second.arriving.empty())
    return plain(on_entry(function));
  return analysis->second.arriving[statement];
}

States Phases::after_statement(const Variant& variant, StatementIndex statement) const {
  const auto analysis = analyses_.find(&variant);
  if (analysis == analyses_.end() || analysis->second.arriving.empty()) return 0;
  return after_step(analysis->second.steps[statement], analysis->second.arriving[statement]);
}

}  // namespace dft::annotate
