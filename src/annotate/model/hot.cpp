#include "annotate/model/hot.h"

#include <algorithm>

namespace dft::annotate {
namespace {

// A call of its own name may be to an overload. Recursion has as many arguments, and a condition that ends it.
bool calls_itself(const Function& function) {
  return std::any_of(function.variants.begin(), function.variants.end(), [&](const Variant& body) {
    const Tokens& tokens = body.tokens;
    const Range all = body.body_tokens();
    const auto decides = [](const Token& token) {
      return token.is(Tok::question) || (token.is_control() && !token.is(Tok::kw_return)) || token.is("&&") ||
             token.is("||");
    };
    if (std::none_of(&tokens[all.first], &tokens[all.last], decides)) return false;
    const std::vector<Range> parameters = tokens.split_at_commas(tokens.inside(body.head.parameters));
    const auto needed =
        std::count_if(parameters.begin(), parameters.end(), [&](Range each) { return !tokens.contains(each, "="); });
    for (Index at = tokens.find(all, function.name); at != no_index;
         at = tokens.find({at + 1, all.last}, function.name)) {
      const std::size_t count = tokens.is_call(at) ? tokens.split_at_commas(tokens.inside(at + 1)).size() : SIZE_MAX;
      if (count >= static_cast<std::size_t>(needed) && count <= parameters.size()) return true;
    }
    return false;
  });
}

// Whether the edge leads back to the function, directly or through the hub of its name.
bool is_recursion(const CallGraph& graph, Index node, const CallEdge& edge) {
  const Function* function = graph.function(node);
  if (function == nullptr || !function->file->is_cpp) return edge.node == node;
  const auto is_hub = [&](const CallEdge& caller) { return caller.node == edge.node; };
  const bool leads_back =
      edge.node == node ||
      (graph.function(edge.node) == nullptr && edge.kind == CallEdge::Kind::direct && !edge.is_guess &&
       std::any_of(graph.callers(node).begin(), graph.callers(node).end(), is_hub));
  return leads_back && calls_itself(*function);
}

}  // namespace

std::vector<bool> hot_nodes(const CallGraph& graph) {
  std::vector<Index> seeds;
  for (Index node = 0; node < graph.size(); ++node) {
    for (const CallEdge& edge : graph.callees(node)) {
      if (edge.in_loop) seeds.push_back(edge.node);
      if (is_recursion(graph, node, edge)) seeds.push_back(node);
    }
  }
  std::vector<bool> is_hot(graph.size());
  while (!seeds.empty()) {
    const Index node = seeds.back();
    seeds.pop_back();
    if (is_hot[node] || (graph.function(node) != nullptr && graph.usually_transfers(node))) continue;
    is_hot[node] = true;
    for (const CallEdge& edge : graph.callees(node)) seeds.push_back(edge.node);
  }
  return is_hot;
}

}  // namespace dft::annotate
