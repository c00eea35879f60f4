// The part of CallGraph that finds how code is entered other than by a call: as a handler, or for a
// global object.
#include <algorithm>

#include "annotate/model/graph.h"

namespace dft::annotate {

void CallGraph::record_addresses(const Calls& calls, const SourceFile& file, Index from) {
  for (const Use& use : calls.uses) {
    if (use.kind < Use::Kind::mention || use.symbol->is_class) continue;
    // The project's own wrappers of atexit() and signal().
    Traits taker = 0;
    if (use.passed_to != nullptr && !use.passed_to->functions.empty())
      taker = own_traits_[use.passed_to->functions.front()->node];
    std::vector<Index> nodes = free_functions(*use.symbol, file);
    if (file.is_cpp) nodes.push_back(method_hub(*use.symbol));
    for (const Index node : nodes) {
      if (use.kind == Use::Kind::signal_handler) {
        signal_handlers_.push_back(node);
      } else if (use.kind == Use::Kind::exit_handler) {
        exit_handlers_.emplace_back(node, from);
      } else {
        taken_.emplace_back(node, use.field, file.family);
      }
      if ((taker & (registers_exit_handler | registers_signal_handler)) != 0)
        passed_to_registrars_.push_back(node);
      if (((calls.traits | taker) & detaches_thread) != 0) detached_threads_.push_back(node);
    }
  }
}

void CallGraph::add_variables(const SourceFile& file, std::vector<Calls>& variable_calls,
                              const Symbols& symbols) {
  for (std::size_t index = 0; index < file.variables.size(); ++index) {
    const Variable& variable = file.variables[index];
    Calls& calls = variable_calls[index];
    record_addresses(calls, file, no_index);
    if (variable.kind == Variable::Kind::macro_use) {
      const Symbol* macro = symbols.find(variable.tokens[0].text());
      if (macro == nullptr || macro->macros.empty()) continue;
      if (!file.is_cpp && (macro->expands_to & (runs_before_main | runs_after_main)) == 0) continue;
      for (const CallEdge& edge : callees(calls, file)) used_by_global_macros_.push_back(edge.node);
    } else if (file.is_cpp) {
      add_object(variable, std::move(calls), file, symbols);
    }
  }
}

void CallGraph::add_object(const Variable& variable, Calls calls, const SourceFile& file,
                           const Symbols& symbols) {
  const bool has_lambda = variable.tokens.contains({0, variable.tokens.size()}, "return");
  const auto is_passive = [has_lambda](const Use& use) {
    return use.kind > Use::Kind::method_call && !has_lambda &&
           (use.symbol == nullptr || !use.symbol->is_class);
  };
  calls.uses.erase(std::remove_if(calls.uses.begin(), calls.uses.end(), is_passive),
                   calls.uses.end());
  for (const CallEdge& edge : callees(calls, file)) {
    if (variable.kind == Variable::Kind::global) {
      if (!edge.is_guess || edge.kind == CallEdge::Kind::direct)
        static_objects_.push_back(edge.node);
      continue;
    }
    const Index owner = free_hub(*symbols.find(variable.owner));
    callees_[owner].push_back({edge.node, CallEdge::Kind::possible});
    // A smart pointer to a base class destroys the derived object.
    if (variable.kind == Variable::Kind::bases && function(edge.node) == nullptr) {
      callees_[edge.node].push_back({owner, CallEdge::Kind::possible});
    }
  }
}

}  // namespace dft::annotate
