#include "annotate/analysis/call_graph.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <utility>

#include "support/parallel.h"

namespace dft::annotate {
namespace {

Traits carried_by(CallEdge::Kind kind) {
  if (kind == CallEdge::Kind::direct) return ~Traits{0};
  return kind == CallEdge::Kind::through_field ? any_io | communicates | jumps_out : 0;
}

// Finds each file's link group, by union-find. `calls` has an entry for each function, by its node.
std::vector<LinkGroup> find_link_groups(const Files& files, const std::vector<NameUses>& calls) {
  std::vector<FileIndex> parents(files.size());
  std::iota(parents.begin(), parents.end(), 0);

  const auto root_of = [&parents](const SourceFile& file) {
    FileIndex at = file.position;
    while (parents[at] != at) at = parents[at] = parents[parents[at]];
    return at;
  };
  for (const auto& file : files) {
    const auto join = [&](const SourceFile& other) { parents[root_of(other)] = root_of(*file); };
    for (const Include& include : file->includes) {
      if (include.file != nullptr) join(*include.file);
    }
    for (const Function& function : file->functions) {
      for (const NameUse& use : calls[function.node].uses) {
        if (use.kind != NameUse::Kind::call || use.symbol->functions.size() != 1) continue;
        const Function& callee = *use.symbol->functions.front();
        if (!callee.has(is_static) && callee.owner.empty()) join(*callee.file);
      }
    }
  }
  std::vector<LinkGroup> roots;
  for (const auto& file : files) roots.push_back(root_of(*file));
  return roots;
}

constexpr std::size_t most_namesakes = 64;

}  // namespace

CallGraph::CallGraph(const Files& files, const Symbols& symbols) {
  for (const auto& file : files) {
    for (const Function& function : file->functions) functions_.push_back(&function);
  }
  std::vector<NameUses> calls(functions_.size());
  std::vector<std::vector<NameUses>> variable_calls(files.size());
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    UseScanner scanner(symbols, *files[index]);
    for (const Function& function : files[index]->functions)
      calls[function.node] = scanner.of_function(function);
    for (const Variable& variable : files[index]->parsed->variables) {
      variable_calls[index].push_back(
          scanner.of_range(variable.tokens, {0, variable.tokens.size()}));
    }
  });

  link_groups_ = find_link_groups(files, calls);
  add_name_hubs(symbols);
  own_traits_.resize(size());
  for (const Function* function : functions_)
    own_traits_[function->node] = calls[function->node].traits;
  for (const Function* function : functions_)
    record_addresses(calls[function->node], *function->file, function->node);
  for (FileIndex index = 0; index < files.size(); ++index)
    add_variables(*files[index], variable_calls[index], symbols);
  add_pointer_hubs();

  own_traits_.resize(size());
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    for (const Function& function : files[index]->functions) {
      callees_[function.node] = callees(std::exchange(calls[function.node], {}), *function.file);
    }
  });
  callers_.resize(size());
  for (NodeIndex node = 0; node < size(); ++node) {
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

NodeIndex CallGraph::hub(const HubKey& key) {
  const auto [entry, is_new] = hubs_.try_emplace(key, size());
  if (is_new) callees_.emplace_back();
  return entry->second;
}

// A call through a pointer can reach the functions with as many parameters as it has arguments.
void CallGraph::add_pointer_hubs() {
  std::sort(taken_.begin(), taken_.end());
  taken_.erase(std::unique(taken_.begin(), taken_.end()), taken_.end());
  for (const auto& [node, field, link_group] : taken_) {
    const std::vector<CallEdge> targets =
        function(node) != nullptr ? std::vector<CallEdge>{{node}} : callees_[node];
    for (const CallEdge& target : targets) {
      if (function(target.node) == nullptr) continue;
      const Variant& variant = functions_[target.node]->variants.front();
      const auto count =
          static_cast<std::uint16_t>(parameters_of(variant.tokens, variant.head, 0, false).size());
      const std::array hubs{hub({link_group, taken_anywhere, count}),
                            field.empty() ? hub({link_group, taken_loosely, count})
                                          : hub({link_group, field, NameUse::no_count})};
      for (const NodeIndex each : hubs) callees_[each].push_back({target.node});
    }
  }
}

void CallGraph::spread_traits() {
  traits_ = own_traits_;
  std::vector<NodeIndex> pending(functions_.size());
  std::iota(pending.begin(), pending.end(), 0);
  while (!pending.empty()) {
    const NodeIndex node = pending.back();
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
  std::vector<NodeIndex> pending;
  for (NodeIndex node = 0; node < size(); ++node) {
    if ((own_traits_[node] & (any_io | communicates)) != 0) pending.push_back(node);
  }
  while (!pending.empty()) {
    const NodeIndex node = pending.back();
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

Traits CallGraph::traits(const NameUses& calls, const SourceFile& file) const {
  Traits all = calls.traits;
  for (const CallEdge& edge : callees(calls, file))
    all |= traits_[edge.node] & carried_by(edge.kind);
  return all;
}

std::vector<NodeIndex> CallGraph::reach(const std::vector<NodeIndex>& seeds, CallEdge::Kind up_to,
                                        bool backwards, bool follows_guesses) const {
  std::vector<NodeIndex> from(size(), no_index);
  std::vector<NodeIndex> queue = seeds;
  for (const NodeIndex seed : seeds) from[seed] = seed;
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

// In C, a file's own definition hides the others. In C++ they may all be overloads.
std::vector<NodeIndex> CallGraph::free_functions(const Symbol& symbol,
                                                 const SourceFile& file) const {
  std::vector<NodeIndex> nodes;
  if (!file.functions.empty()) {
    const auto before = [](const Function* function, NodeIndex node) {
      return function->node < node;
    };
    auto own = std::lower_bound(symbol.functions.begin(), symbol.functions.end(),
                                file.functions.front().node, before);
    for (; own != symbol.functions.end() && (*own)->file == &file; ++own) {
      if (!file.is_cpp() || (*own)->is_file_local()) nodes.push_back((*own)->node);
    }
  }
  if (nodes.empty() || file.is_cpp()) nodes.push_back(free_hub(symbol));
  return nodes;
}

// The object's class is certain if its declaration names it. An overrider, or a method of any
// class, is a guess.
void CallGraph::add_methods(const NameUse& use, std::vector<CallEdge>& edges) const {
  bool is_found = false;
  if (!use.owner.empty() && use.symbol->functions.size() <= most_namesakes) {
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
void CallGraph::add_constructors(const NameUse& use, std::vector<CallEdge>& edges) {
  const auto& functions = use.symbol->functions;
  if (functions.size() > most_namesakes) return;
  const auto is_constructor = [](const Function* function) { return function->is_constructor(); };
  const bool is_guess = std::count_if(functions.begin(), functions.end(), is_constructor) > 1;
  for (const Function* function : functions) {
    if (is_constructor(function))
      edges.push_back({function->node, CallEdge::Kind::direct, use.in_loop, is_guess});
  }
}

std::vector<CallEdge> CallGraph::callees(const NameUses& calls, const SourceFile& file) const {
  using Kind = CallEdge::Kind;
  std::vector<CallEdge> edges;
  edges.reserve(calls.uses.size());
  for (const NameUse& use : calls.uses) {
    const auto add_hub = [&](std::string_view field, std::uint16_t arguments, Kind kind) {
      const auto entry = hubs_.find({link_group_of(file), field, arguments});
      if (entry != hubs_.end()) edges.push_back({entry->second, kind, use.in_loop, true});
    };
    const std::size_t first_new = edges.size();
    if (use.kind == NameUse::Kind::pointer_call) {
      if (!use.field.empty()) add_hub(use.field, NameUse::no_count, Kind::through_field);
      add_hub(use.field.empty() ? taken_anywhere : taken_loosely, use.arguments, Kind::possible);
    } else if (use.kind == NameUse::Kind::method_call) {
      add_methods(use, edges);
    } else if (use.kind == NameUse::Kind::construction) {
      add_constructors(use, edges);
    } else if (use.kind == NameUse::Kind::call || use.kind == NameUse::Kind::mention) {
      const Kind kind = use.kind == NameUse::Kind::call ? Kind::direct : Kind::possible;
      for (const NodeIndex node : free_functions(*use.symbol, file))
        edges.push_back({node, kind, use.in_loop});
      if (file.is_cpp() && use.kind == NameUse::Kind::mention)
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

void CallGraph::record_addresses(const NameUses& calls, const SourceFile& file, NodeIndex from) {
  for (const NameUse& use : calls.uses) {
    if (use.kind < NameUse::Kind::mention || use.symbol->is_class) continue;
    // The project's own wrappers of atexit() and signal().
    Traits taker = 0;
    if (use.passed_to != nullptr && !use.passed_to->functions.empty())
      taker = own_traits_[use.passed_to->functions.front()->node];
    std::vector<NodeIndex> nodes = free_functions(*use.symbol, file);
    if (file.is_cpp()) nodes.push_back(method_hub(*use.symbol));
    for (const NodeIndex node : nodes) {
      if (use.kind == NameUse::Kind::signal_handler) {
        signal_handlers_.push_back(node);
      } else if (use.kind == NameUse::Kind::exit_handler) {
        exit_handlers_.emplace_back(node, from);
      } else {
        taken_.emplace_back(node, use.field, link_group_of(file));
      }
      if ((taker & (registers_exit_handler | registers_signal_handler)) != 0)
        passed_to_registrars_.push_back(node);
      if (((calls.traits | taker) & detaches_thread) != 0) detached_threads_.push_back(node);
    }
  }
}

void CallGraph::add_variables(const SourceFile& file, std::vector<NameUses>& variable_calls,
                              const Symbols& symbols) {
  for (std::size_t index = 0; index < file.parsed->variables.size(); ++index) {
    const Variable& variable = file.parsed->variables[index];
    NameUses& calls = variable_calls[index];
    record_addresses(calls, file, no_index);
    if (variable.kind == Variable::Kind::macro_use) {
      const Symbol* macro = symbols.find(variable.tokens[0].text());
      if (macro == nullptr || macro->macros.empty()) continue;
      if (!file.is_cpp() && (macro->expands_to & (runs_before_main | runs_after_main)) == 0)
        continue;
      for (const CallEdge& edge : callees(calls, file)) used_by_global_macros_.push_back(edge.node);
    } else if (file.is_cpp()) {
      add_object(variable, std::move(calls), file, symbols);
    }
  }
}

void CallGraph::add_object(const Variable& variable, NameUses calls, const SourceFile& file,
                           const Symbols& symbols) {
  const bool has_lambda = variable.tokens.contains({0, variable.tokens.size()}, "return");
  const auto is_passive = [has_lambda](const NameUse& use) {
    return use.kind > NameUse::Kind::method_call && !has_lambda &&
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
    const NodeIndex owner = free_hub(*symbols.find(variable.owner));
    callees_[owner].push_back({edge.node, CallEdge::Kind::possible});
    // A smart pointer to a base class destroys the derived object.
    if (variable.kind == Variable::Kind::bases && function(edge.node) == nullptr) {
      callees_[edge.node].push_back({owner, CallEdge::Kind::possible});
    }
  }
}

}  // namespace dft::annotate
