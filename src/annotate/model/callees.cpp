// The part of CallGraph that turns uses of names into edges.
#include <algorithm>
#include <tuple>

#include "annotate/model/graph.h"

namespace dft::annotate {

constexpr std::size_t most_searched = 64;

// In C, a file's own definition hides the others. In C++ they may all be overloads.
std::vector<Index> CallGraph::free_functions(const Symbol& symbol, const SourceFile& file) const {
  std::vector<Index> nodes;
  if (!file.functions.empty()) {
    const auto before = [](const Function* function, Index node) { return function->node < node; };
    auto own = std::lower_bound(symbol.functions.begin(), symbol.functions.end(),
                                file.functions.front().node, before);
    for (; own != symbol.functions.end() && (*own)->file == &file; ++own) {
      if (!file.is_cpp || (*own)->is_file_local()) nodes.push_back((*own)->node);
    }
  }
  if (nodes.empty() || file.is_cpp) nodes.push_back(free_hub(symbol));
  return nodes;
}

// The object's class is certain if its declaration names it. An overrider, or a method of any
// class, is a guess.
void CallGraph::add_methods(const Use& use, std::vector<CallEdge>& edges) const {
  bool is_found = false;
  if (!use.owner.empty() && use.symbol->functions.size() <= most_searched) {
    for (const Function* method : use.symbol->functions) {
      if (method->owner != use.owner) continue;
      edges.push_back({method->node, CallEdge::Kind::direct, use.in_loop});
      is_found = true;
    }
  }
  const bool is_remote = is_found || (use.owner.empty() && is_container_method(use.symbol->name));
  edges.push_back({method_hub(*use.symbol),
                   is_remote ? CallEdge::Kind::possible : CallEdge::Kind::direct, use.in_loop,
                   true});
}

// Among several constructors, each is a guess.
void CallGraph::add_constructors(const Use& use, std::vector<CallEdge>& edges) {
  const auto& functions = use.symbol->functions;
  if (functions.size() > most_searched) return;
  const auto is_constructor = [](const Function* function) { return function->is_constructor(); };
  const bool is_guess = std::count_if(functions.begin(), functions.end(), is_constructor) > 1;
  for (const Function* function : functions) {
    if (is_constructor(function))
      edges.push_back({function->node, CallEdge::Kind::direct, use.in_loop, is_guess});
  }
}

std::vector<CallEdge> CallGraph::callees(const Calls& calls, const SourceFile& file) const {
  using Kind = CallEdge::Kind;
  std::vector<CallEdge> edges;
  edges.reserve(calls.uses.size());
  for (const Use& use : calls.uses) {
    const auto add_hub = [&](std::string_view field, std::uint16_t arguments, Kind kind) {
      const auto entry = hubs_.find({file.family, field, arguments});
      if (entry != hubs_.end()) edges.push_back({entry->second, kind, use.in_loop, true});
    };
    const std::size_t first_new = edges.size();
    if (use.kind == Use::Kind::pointer_call) {
      if (!use.field.empty()) add_hub(use.field, Use::no_count, Kind::through_field);
      add_hub(use.field.empty() ? taken_anywhere : taken_loosely, use.arguments, Kind::possible);
    } else if (use.kind == Use::Kind::method_call) {
      add_methods(use, edges);
    } else if (use.kind == Use::Kind::construction) {
      add_constructors(use, edges);
    } else if (use.kind == Use::Kind::call || use.kind == Use::Kind::mention) {
      const Kind kind = use.kind == Use::Kind::call ? Kind::direct : Kind::possible;
      for (const Index node : free_functions(*use.symbol, file))
        edges.push_back({node, kind, use.in_loop});
      if (file.is_cpp && use.kind == Use::Kind::mention)
        edges.push_back({method_hub(*use.symbol), kind, use.in_loop});
    }
    for (std::size_t at = first_new; at < edges.size(); ++at) edges[at].is_rare = use.is_rare;
  }
  const auto key = [](const CallEdge& edge) {
    return std::tuple(edge.node, edge.kind, edge.in_loop, edge.is_guess, edge.is_rare);
  };
  std::sort(edges.begin(), edges.end(),
            [&](auto& left, auto& right) { return key(left) < key(right); });
  edges.erase(std::unique(edges.begin(), edges.end(),
                          [&](auto& left, auto& right) { return key(left) == key(right); }),
              edges.end());
  return edges;
}

}  // namespace dft::annotate
