#include "annotate/model/graph.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "support/parallel.h"

namespace dft::annotate {
namespace {

// Hub keys that no field can have: functions whose address is taken anywhere, and outside any named field.
constexpr std::string_view taken_anywhere = "";
constexpr std::string_view taken_loosely = " ";

bool is_file_local(const Function& function) {
  return function.has(is_static) && !function.in_class && !function.file->is_shared();
}

}  // namespace

CallGraph::CallGraph(Files& files, const Symbols& symbols) {
  for (auto& file : files) {
    for (Function& function : file->functions) {
      function.node = static_cast<Index>(functions_.size());
      functions_.push_back(&function);
    }
  }
  std::vector<Calls> calls(functions_.size());
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    CallScanner scanner(symbols, *files[index]);
    for (const Function& function : files[index]->functions) calls[function.node] = scanner.of_function(function);
  });

  callees_.resize(functions_.size() + symbols.all().size());
  for (const Symbol& symbol : symbols.all()) {
    for (const Function* function : symbol.functions) {
      if (!is_file_local(*function)) callees_[functions_.size() + symbol.index].push_back({function->node});
    }
  }
  for (const Function* function : functions_) record_addresses(calls[function->node], *function->file, function->node);
  for (const auto& file : files) add_variables(*file, symbols);
  add_pointer_hubs();

  own_traits_.resize(size());
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    for (const Function& function : files[index]->functions) {
      callees_[function.node] = callees(calls[function.node], *function.file);
      own_traits_[function.node] = calls[function.node].traits;
    }
  });
  callers_.resize(size());
  for (Index node = 0; node < size(); ++node) {
    for (const CallEdge& edge : callees_[node]) callers_[edge.node].push_back({node, edge.kind, edge.in_loop});
  }
  spread_traits();
}

// In C, a file's own definition hides the others. In C++ they may all be overloads or overriders.
std::vector<Index> CallGraph::definitions(const Symbol& symbol, const SourceFile& file) const {
  std::vector<Index> nodes;
  if (!file.functions.empty()) {
    const auto before = [](const Function* function, Index node) { return function->node < node; };
    auto own = std::lower_bound(symbol.functions.begin(), symbol.functions.end(), file.functions.front().node, before);
    for (; own != symbol.functions.end() && (*own)->file == &file; ++own) {
      if (!file.is_cpp || is_file_local(**own)) nodes.push_back((*own)->node);
    }
  }
  if (nodes.empty() || file.is_cpp) nodes.push_back(static_cast<Index>(functions_.size()) + symbol.index);
  return nodes;
}

void CallGraph::record_addresses(const Calls& calls, const SourceFile& file, Index from) {
  for (const Use& use : calls.uses) {
    if (use.kind == Use::Kind::call || use.kind == Use::Kind::pointer_call || use.symbol->is_class) continue;
    for (const Index node : definitions(*use.symbol, file)) {
      if (use.kind == Use::Kind::signal_handler) {
        signal_handlers_.push_back(node);
      } else if (use.kind == Use::Kind::exit_handler) {
        exit_handlers_.emplace_back(node, from);
      } else {
        taken_.emplace_back(node, use.field);
      }
    }
  }
}

void CallGraph::add_variables(const SourceFile& file, const Symbols& symbols) {
  CallScanner scanner(symbols, file);
  for (const Variable& variable : file.variables) {
    const Calls calls = scanner.of_range(variable.tokens, {0, variable.tokens.size()});
    record_addresses(calls, file, no_index);
    if (!file.is_cpp) continue;
    const bool has_lambda = variable.tokens.contains({0, variable.tokens.size()}, "return");
    for (const Use& use : calls.uses) {
      if (use.symbol == nullptr || (use.kind != Use::Kind::call && !use.symbol->is_class && !has_lambda)) continue;
      for (const Index node : definitions(*use.symbol, file)) {
        if (variable.is_member) {
          callees_[functions_.size() + symbols.find(variable.owner)->index].push_back({node, CallEdge::Kind::possible});
        } else {
          static_objects_.push_back(node);
        }
      }
    }
  }
}

Index CallGraph::hub(std::string_view field, std::uint16_t arguments) {
  const auto [entry, is_new] = hubs_.try_emplace({field, arguments}, size());
  if (is_new) callees_.emplace_back();
  return entry->second;
}

// A call through a pointer can reach the functions with as many parameters as it has arguments.
void CallGraph::add_pointer_hubs() {
  std::sort(taken_.begin(), taken_.end());
  taken_.erase(std::unique(taken_.begin(), taken_.end()), taken_.end());
  for (const auto& [node, field] : taken_) {
    const std::vector<CallEdge> targets = function(node) != nullptr ? std::vector<CallEdge>{{node}} : callees_[node];
    for (const CallEdge& target : targets) {
      if (function(target.node) == nullptr) continue;
      const Variant& variant = functions_[target.node]->variants.front();
      const auto count = static_cast<std::uint16_t>(parameters_of(variant.tokens, variant.head, 0, false).size());
      const std::array hubs{hub(taken_anywhere, count),
                            field.empty() ? hub(taken_loosely, count) : hub(field, Use::no_count)};
      for (const Index each : hubs) callees_[each].push_back({target.node});
    }
  }
}

std::vector<CallEdge> CallGraph::callees(const Calls& calls, const SourceFile& file) const {
  std::vector<CallEdge> edges;
  for (const Use& use : calls.uses) {
    const auto add_hub = [&](std::string_view field, std::uint16_t arguments, CallEdge::Kind kind) {
      const auto entry = hubs_.find({field, arguments});
      if (entry != hubs_.end()) edges.push_back({entry->second, kind, use.in_loop});
    };
    if (use.kind == Use::Kind::pointer_call) {
      if (!use.field.empty()) add_hub(use.field, Use::no_count, CallEdge::Kind::through_field);
      add_hub(use.field.empty() ? taken_anywhere : taken_loosely, use.arguments, CallEdge::Kind::possible);
    } else if (use.kind == Use::Kind::call || use.kind == Use::Kind::mention) {
      const auto kind = use.kind == Use::Kind::call ? CallEdge::Kind::direct : CallEdge::Kind::possible;
      for (const Index node : definitions(*use.symbol, file)) edges.push_back({node, kind, use.in_loop});
    }
  }
  const auto key = [](const CallEdge& edge) { return std::tuple(edge.node, edge.kind, edge.in_loop); };
  std::sort(edges.begin(), edges.end(), [&](auto& left, auto& right) { return key(left) < key(right); });
  edges.erase(std::unique(edges.begin(), edges.end(), [&](auto& left, auto& right) { return key(left) == key(right); }),
              edges.end());
  return edges;
}

namespace {

Traits carried_by(CallEdge::Kind kind) {
  if (kind == CallEdge::Kind::direct) return ~Traits{0};
  return kind == CallEdge::Kind::through_field ? any_io | communicates | jumps_out : 0;
}

}  // namespace

void CallGraph::spread_traits() {
  traits_ = own_traits_;
  std::vector<Index> pending(functions_.size());
  std::iota(pending.begin(), pending.end(), 0);
  while (!pending.empty()) {
    const Index node = pending.back();
    pending.pop_back();
    // A longjmp lands at the setjmp, and does not reach that function's callers.
    const Traits passed = (own_traits_[node] & shares_stack) != 0 ? traits_[node] & ~jumps_out : traits_[node];
    for (const CallEdge& caller : callers_[node]) {
      const Traits added = passed & carried_by(caller.kind) & ~traits_[caller.node];
      traits_[caller.node] |= added;
      if (added != 0) pending.push_back(caller.node);
    }
  }
}

Traits CallGraph::traits(const Calls& calls, const SourceFile& file) const {
  Traits all = calls.traits;
  for (const CallEdge& edge : callees(calls, file)) all |= traits_[edge.node] & carried_by(edge.kind);
  return all;
}

std::vector<Index> CallGraph::reach(const std::vector<Index>& seeds, CallEdge::Kind up_to, bool backwards) const {
  std::vector<Index> from(size(), no_index);
  std::vector<Index> queue = seeds;
  for (const Index seed : seeds) from[seed] = seed;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const CallEdge& edge : (backwards ? callers_ : callees_)[queue[next]]) {
      if (edge.kind > up_to || from[edge.node] != no_index) continue;
      from[edge.node] = queue[next];
      queue.push_back(edge.node);
    }
  }
  return from;
}

}  // namespace dft::annotate
