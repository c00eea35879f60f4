#include "annotate/model/graph.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "annotate/model/families.h"
#include "support/parallel.h"

namespace dft::annotate {
namespace {

Traits carried_by(CallEdge::Kind kind) {
  if (kind == CallEdge::Kind::direct) return ~Traits{0};
  return kind == CallEdge::Kind::through_field ? any_io | communicates | jumps_out : 0;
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
  std::vector<std::vector<Calls>> variable_calls(files.size());
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    CallScanner scanner(symbols, *files[index]);
    for (const Function& function : files[index]->functions)
      calls[function.node] = scanner.of_function(function);
    for (const Variable& variable : files[index]->variables) {
      variable_calls[index].push_back(
          scanner.of_range(variable.tokens, {0, variable.tokens.size()}));
    }
  });

  assign_families(files, calls);
  add_name_hubs(symbols);
  own_traits_.resize(size());
  for (const Function* function : functions_)
    own_traits_[function->node] = calls[function->node].traits;
  for (const Function* function : functions_)
    record_addresses(calls[function->node], *function->file, function->node);
  for (Index index = 0; index < files.size(); ++index)
    add_variables(*files[index], variable_calls[index], symbols);
  add_pointer_hubs();

  own_traits_.resize(size());
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    for (const Function& function : files[index]->functions) {
      callees_[function.node] = callees(std::exchange(calls[function.node], {}), *function.file);
    }
  });
  callers_.resize(size());
  for (Index node = 0; node < size(); ++node) {
    for (const CallEdge& edge : callees_[node])
      callers_[edge.node].push_back({node, edge.kind, edge.in_loop, edge.is_guess, edge.is_rare});
  }
  spread_traits();
  spread_usual_transfers();
}

void CallGraph::add_name_hubs(const Symbols& symbols) {
  callees_.reserve(4 * functions_.size());
  callees_.resize(functions_.size());
  for (const Symbol& symbol : symbols.all()) {
    name_hubs_.push_back(size());
    if (symbol.functions.empty() && !symbol.is_class) continue;
    callees_.resize(size() + 2);
    for (const Function* function : symbol.functions) {
      const Symbol* owner = function->owner.empty() ? nullptr : symbols.find(function->owner);
      const bool is_method = function->in_class || (owner != nullptr && owner->is_class);
      if (function->is_file_local()) continue;
      if (!is_method || symbol.is_class) callees_[free_hub(symbol)].push_back({function->node});
      if (is_method || !function->owner.empty())
        callees_[method_hub(symbol)].push_back({function->node});
    }
  }
}

Index CallGraph::hub(const HubKey& key) {
  const auto [entry, is_new] = hubs_.try_emplace(key, size());
  if (is_new) callees_.emplace_back();
  return entry->second;
}

// A call through a pointer can reach the functions with as many parameters as it has arguments.
void CallGraph::add_pointer_hubs() {
  std::sort(taken_.begin(), taken_.end());
  taken_.erase(std::unique(taken_.begin(), taken_.end()), taken_.end());
  for (const auto& [node, field, family] : taken_) {
    const std::vector<CallEdge> targets =
        function(node) != nullptr ? std::vector<CallEdge>{{node}} : callees_[node];
    for (const CallEdge& target : targets) {
      if (function(target.node) == nullptr) continue;
      const Variant& variant = functions_[target.node]->variants.front();
      const auto count =
          static_cast<std::uint16_t>(parameters_of(variant.tokens, variant.head, 0, false).size());
      const std::array hubs{hub({family, taken_anywhere, count}),
                            field.empty() ? hub({family, taken_loosely, count})
                                          : hub({family, field, Use::no_count})};
      for (const Index each : hubs) callees_[each].push_back({target.node});
    }
  }
}

void CallGraph::spread_traits() {
  traits_ = own_traits_;
  std::vector<Index> pending(functions_.size());
  std::iota(pending.begin(), pending.end(), 0);
  while (!pending.empty()) {
    const Index node = pending.back();
    pending.pop_back();
    // A longjmp lands at the setjmp, and does not reach that function's callers.
    const Traits passed =
        (own_traits_[node] & shares_stack) != 0 ? traits_[node] & ~jumps_out : traits_[node];
    for (const CallEdge& caller : callers_[node]) {
      const Traits added = passed & carried_by(caller.kind) & ~traits_[caller.node];
      traits_[caller.node] |= added;
      if (added != 0) pending.push_back(caller.node);
    }
  }
}

void CallGraph::spread_usual_transfers() {
  usually_transfers_.resize(size());
  std::vector<Index> pending;
  for (Index node = 0; node < size(); ++node) {
    if ((own_traits_[node] & (any_io | communicates)) != 0) pending.push_back(node);
  }
  while (!pending.empty()) {
    const Index node = pending.back();
    pending.pop_back();
    if (usually_transfers_[node]) continue;
    usually_transfers_[node] = true;
    for (const CallEdge& caller : callers_[node]) {
      // A call through a backend's table is the I/O itself, however it is guarded.
      const bool is_usual = caller.kind == CallEdge::Kind::direct && !caller.is_rare;
      if (is_usual || caller.kind == CallEdge::Kind::through_field) pending.push_back(caller.node);
    }
  }
}

Traits CallGraph::traits(const Calls& calls, const SourceFile& file) const {
  Traits all = calls.traits;
  for (const CallEdge& edge : callees(calls, file))
    all |= traits_[edge.node] & carried_by(edge.kind);
  return all;
}

std::vector<Index> CallGraph::reach(const std::vector<Index>& seeds, CallEdge::Kind up_to,
                                    bool backwards, bool follows_guesses) const {
  std::vector<Index> from(size(), no_index);
  std::vector<Index> queue = seeds;
  for (const Index seed : seeds) from[seed] = seed;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const CallEdge& edge : (backwards ? callers_ : callees_)[queue[next]]) {
      if (edge.kind > up_to || (edge.is_guess && !follows_guesses) || from[edge.node] != no_index)
        continue;
      from[edge.node] = queue[next];
      queue.push_back(edge.node);
    }
  }
  return from;
}

}  // namespace dft::annotate
