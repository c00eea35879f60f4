#include "annotate/analysis/call_graph.h"

#include <algorithm>

#include <numeric>
#include <tuple>
#include <utility>

#include "support/parallel.h"

namespace dft::annotate {
namespace {

// The traits of a callee that its caller shares.
Traits carried_by(CallEdge::Kind kind) {
  if (kind == CallEdge::Kind::direct) return ~Traits{0};
  if (kind == CallEdge::Kind::through_field) return any_io | communicates | jumps_out;
  return 0;
}

// Union-find over the files, with path halving.
class FileSets {
 public:
  explicit FileSets(std::size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  FileIndex root_of(const SourceFile& file) {
    FileIndex at = file.position;
    while (parents_[at] != at) {
      parents_[at] = parents_[parents_[at]];
      at = parents_[at];
    }
    return at;
  }

  void join(const SourceFile& file, const SourceFile& other) {
    const FileIndex root = root_of(file);
    parents_[root_of(other)] = root;
  }

 private:
  std::vector<FileIndex> parents_;
};

// Finds each file's link group. `calls` has an entry for each function, by its node.
std::vector<LinkGroup> find_link_groups(const Files& files, const std::vector<NameUses>& calls) {
  FileSets sets(files.size());
  for (const auto& file : files) {
    for (const Include& include : file->includes) {
      if (include.file != nullptr) sets.join(*file, *include.file);
    }
    for (const Function& function : file->functions) {
      for (const NameUse& use : calls[function.node].uses) {
        if (use.kind != NameUse::Kind::call || use.symbol->functions.size() != 1) continue;
        const Function& callee = *use.symbol->functions.front();
        if (!callee.has(is_static) && callee.owner.empty()) sets.join(*file, *callee.file);
      }
    }
  }
  std::vector<LinkGroup> groups;
  for (const auto& file : files) groups.push_back(sets.root_of(*file));
  return groups;
}

template <typename Follows>
SearchTree search_breadth_first(const std::vector<std::vector<CallEdge>>& edges,
                                const std::vector<NodeIndex>& seeds, Follows follows) {
  SearchTree from(edges.size(), no_index);
  std::vector<NodeIndex> queue = seeds;
  for (const NodeIndex seed : seeds) from[seed] = seed;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const NodeIndex node = queue[next];
    for (const CallEdge& edge : edges[node]) {
      if (!follows(edge) || from[edge.node] != no_index) continue;
      from[edge.node] = node;
      queue.push_back(edge.node);
    }
  }
  return from;
}

void sort_and_deduplicate(std::vector<CallEdge>& edges) {
  const auto key = [](const CallEdge& edge) {
    return std::tuple(edge.node, edge.kind, edge.in_loop, edge.is_guess, edge.is_rare);
  };
  const auto precedes = [&](auto& left, auto& right) { return key(left) < key(right); };
  const auto equals = [&](auto& left, auto& right) { return key(left) == key(right); };
  std::sort(edges.begin(), edges.end(), precedes);
  edges.erase(std::unique(edges.begin(), edges.end(), equals), edges.end());
}

CallEdge guessed_edge(NodeIndex node, CallEdge::Kind kind, const NameUse& use) {
  CallEdge edge{node, kind, use.in_loop};
  edge.is_guess = true;
  return edge;
}

std::uint16_t count_parameters(const Function& function) {
  const Variant& variant = function.variants.front();
  // The list of a K&R definition names them all, so its declarations need not be read.
  constexpr bool old_style = false;
  return static_cast<std::uint16_t>(
      parameters_of(variant.tokens, variant.head, variant.open_brace, old_style).size());
}

// MACRO(...) at file scope, if the macro is the project's and can make code run outside main.
bool may_run_outside_main(const Variable& macro_use, const SourceFile& file,
                          const Symbols& symbols) {
  const Symbol* macro = symbols.find(macro_use.tokens[0].text());
  if (macro == nullptr || macro->macros.empty()) return false;
  return file.is_cpp() || (macro->expands_to & (runs_before_main | runs_after_main)) != 0;
}

// A name with more definitions than this is reached only through its hub.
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
    for (const Function& function : files[index]->functions) {
      calls[function.node] = scanner.of_function(function);
    }
    for (const Variable& variable : files[index]->parsed->variables) {
      variable_calls[index].push_back(
          scanner.of_range(variable.tokens, {0, variable.tokens.size()}));
    }
  });

  link_groups_ = find_link_groups(files, calls);
  add_name_hubs(symbols);
  own_traits_.resize(size());
  for (const Function* function : functions_) {
    own_traits_[function->node] = calls[function->node].traits;
  }
  for (const Function* function : functions_) {
    record_addresses(calls[function->node], *function->file);
  }
  for (FileIndex index = 0; index < files.size(); ++index) {
    add_variables(*files[index], variable_calls[index], symbols);
  }
  add_pointer_hubs();

  // Every hub exists now, so each call can be resolved.
  own_traits_.resize(size());
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    for (const Function& function : files[index]->functions) {
      callees_[function.node] = callees(std::exchange(calls[function.node], {}), *function.file);
    }
  });
  add_callers();
  spread_traits();
  spread_usual_transfers();
}

void CallGraph::add_name_hubs(const Symbols& symbols) {
  // Each function has a node, and its name has two. The rest is for the hubs of pointers.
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
      if (is_method || !function->owner.empty()) {
        callees_[method_hub(symbol)].push_back({function->node});
      }
    }
  }
}

void CallGraph::add_to_pointer_hub(const HubKey& key, NodeIndex target) {
  const auto [entry, is_new] = pointer_hubs_.try_emplace(key, size());
  if (is_new) callees_.emplace_back();
  callees_[entry->second].push_back({target});
}

// A call through a pointer can reach each function whose address is taken, and that has as many
// parameters as the call has arguments.
void CallGraph::add_pointer_hubs() {
  std::sort(taken_addresses_.begin(), taken_addresses_.end());
  taken_addresses_.erase(std::unique(taken_addresses_.begin(), taken_addresses_.end()),
                         taken_addresses_.end());
  for (const auto& [node, field, link_group] : taken_addresses_) {
    const std::vector<CallEdge> targets =
        function(node) != nullptr ? std::vector<CallEdge>{{node}} : callees_[node];
    for (const CallEdge& target : targets) {
      if (function(target.node) == nullptr) continue;
      const std::uint16_t count = count_parameters(*function(target.node));
      add_to_pointer_hub({link_group, taken_anywhere, count}, target.node);
      if (field.empty()) {
        add_to_pointer_hub({link_group, taken_outside_fields, count}, target.node);
      } else {
        add_to_pointer_hub({link_group, field, NameUse::no_count}, target.node);
      }
    }
  }
}

void CallGraph::add_callers() {
  callers_.resize(size());
  for (NodeIndex node = 0; node < size(); ++node) {
    for (const CallEdge& edge : callees_[node]) {
      callers_[edge.node].push_back({node, edge.kind, edge.in_loop, edge.is_guess, edge.is_rare});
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
    const Traits passed = calls(node, shares_stack) ? traits_[node] & ~jumps_out : traits_[node];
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
    if (calls(node, any_io | communicates)) pending.push_back(node);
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
  for (const CallEdge& edge : callees(calls, file)) {
    all |= traits_[edge.node] & carried_by(edge.kind);
  }
  return all;
}

SearchTree CallGraph::search_callees(const std::vector<NodeIndex>& seeds,
                                     CallEdge::Kind up_to) const {
  return search_breadth_first(callees_, seeds, [up_to](auto& edge) { return edge.kind <= up_to; });
}

SearchTree CallGraph::search_callers(const std::vector<NodeIndex>& seeds,
                                     CallEdge::Kind up_to) const {
  return search_breadth_first(callers_, seeds, [up_to](auto& edge) { return edge.kind <= up_to; });
}

SearchTree CallGraph::search_certain_callees(const std::vector<NodeIndex>& seeds) const {
  return search_breadth_first(callees_, seeds, [](const CallEdge& edge) {
    return edge.kind == CallEdge::Kind::direct && !edge.is_guess;
  });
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
  const bool is_unlikely = is_found || (use.owner.empty() && is_container_method(use.symbol->name));
  const CallEdge::Kind kind = is_unlikely ? CallEdge::Kind::possible : CallEdge::Kind::direct;
  edges.push_back(guessed_edge(method_hub(*use.symbol), kind, use));
}

// Among several constructors, each is a guess.
void CallGraph::add_constructors(const NameUse& use, std::vector<CallEdge>& edges) {
  const auto& functions = use.symbol->functions;
  if (functions.size() > most_namesakes) return;
  const auto is_constructor = [](const Function* function) { return function->is_constructor(); };
  const bool is_guess = std::count_if(functions.begin(), functions.end(), is_constructor) > 1;
  for (const Function* function : functions) {
    if (is_constructor(function)) {
      edges.push_back({function->node, CallEdge::Kind::direct, use.in_loop, is_guess});
    }
  }
}

// A call through a field reaches what is stored in a field of that name. It may also reach what has
// its address taken outside any field, as in a table's initialiser.
void CallGraph::add_pointer_targets(const NameUse& use, const SourceFile& file,
                                    std::vector<CallEdge>& edges) const {
  const auto add_hub = [&](std::string_view field, std::uint16_t arguments, CallEdge::Kind kind) {
    const auto entry = pointer_hubs_.find({link_group_of(file), field, arguments});
    if (entry != pointer_hubs_.end()) edges.push_back(guessed_edge(entry->second, kind, use));
  };
  if (use.field.empty()) {
    add_hub(taken_anywhere, use.arguments, CallEdge::Kind::possible);
  } else {
    add_hub(use.field, NameUse::no_count, CallEdge::Kind::through_field);
    add_hub(taken_outside_fields, use.arguments, CallEdge::Kind::possible);
  }
}

void CallGraph::add_targets(const NameUse& use, const SourceFile& file,
                            std::vector<CallEdge>& edges) const {
  switch (use.kind) {
    case NameUse::Kind::call:
      for (const NodeIndex node : free_functions(*use.symbol, file)) {
        edges.push_back({node, CallEdge::Kind::direct, use.in_loop});
      }
      break;
    case NameUse::Kind::mention:
      for (const NodeIndex node : free_functions(*use.symbol, file)) {
        edges.push_back({node, CallEdge::Kind::possible, use.in_loop});
      }
      if (file.is_cpp()) {
        edges.push_back({method_hub(*use.symbol), CallEdge::Kind::possible, use.in_loop});
      }
      break;
    case NameUse::Kind::method_call:
      add_methods(use, edges);
      break;
    case NameUse::Kind::construction:
      add_constructors(use, edges);
      break;
    case NameUse::Kind::pointer_call:
      add_pointer_targets(use, file, edges);
      break;
    // These are called from elsewhere: see record_addresses().
    case NameUse::Kind::stored:
    case NameUse::Kind::signal_handler:
    case NameUse::Kind::exit_handler:
      break;
  }
}

std::vector<CallEdge> CallGraph::callees(const NameUses& calls, const SourceFile& file) const {
  std::vector<CallEdge> edges;
  edges.reserve(calls.uses.size());
  for (const NameUse& use : calls.uses) {
    const std::size_t first_new = edges.size();
    add_targets(use, file, edges);
    for (std::size_t at = first_new; at < edges.size(); ++at) edges[at].is_rare = use.is_rare;
  }
  sort_and_deduplicate(edges);
  return edges;
}

// Notes what becomes of each function whose address the code takes.
void CallGraph::record_addresses(const NameUses& calls, const SourceFile& file) {
  for (const NameUse& use : calls.uses) {
    if (use.runs_code() || use.symbol->is_class) continue;
    // The function that receives the address may be the project's wrapper of atexit() or signal().
    Traits receiver = 0;
    if (use.passed_to != nullptr && !use.passed_to->functions.empty()) {
      receiver = own_traits_[use.passed_to->functions.front()->node];
    }
    std::vector<NodeIndex> nodes = free_functions(*use.symbol, file);
    if (file.is_cpp()) nodes.push_back(method_hub(*use.symbol));
    for (const NodeIndex node : nodes) {
      if (use.kind == NameUse::Kind::signal_handler) {
        signal_handlers_.push_back(node);
      } else if (use.kind == NameUse::Kind::exit_handler) {
        exit_handlers_.push_back(node);
      } else {
        taken_addresses_.emplace_back(node, use.field, link_group_of(file));
      }
      if ((receiver & (registers_exit_handler | registers_signal_handler)) != 0) {
        passed_to_registrars_.push_back(node);
      }
      if (((calls.traits | receiver) & detaches_thread) != 0) detached_threads_.push_back(node);
    }
  }
}

// `variable_calls` has an entry for each of the file's variables.
void CallGraph::add_variables(const SourceFile& file, std::vector<NameUses>& variable_calls,
                              const Symbols& symbols) {
  for (std::size_t index = 0; index < file.parsed->variables.size(); ++index) {
    const Variable& variable = file.parsed->variables[index];
    NameUses& calls = variable_calls[index];
    record_addresses(calls, file);
    if (variable.kind != Variable::Kind::macro_use) {
      if (file.is_cpp()) add_object(variable, std::move(calls), file, symbols);
    } else if (may_run_outside_main(variable, file, symbols)) {
      for (const CallEdge& edge : callees(calls, file)) {
        used_by_global_macros_.push_back({edge.node, &variable, &file});
      }
    }
  }
}

// What a global object calls runs outside main. What a member or a base class calls runs whenever
// an object of its class is made.
void CallGraph::add_object(const Variable& variable, NameUses calls, const SourceFile& file,
                           const Symbols& symbols) {
  // A function whose address is only stored does not run, unless a lambda calls it there and then.
  const bool has_lambda = variable.tokens.contains({0, variable.tokens.size()}, "return");
  const auto is_only_stored = [has_lambda](const NameUse& use) {
    const bool names_class = use.symbol != nullptr && use.symbol->is_class;
    return !use.is_call_by_name() && !names_class && !has_lambda;
  };
  calls.uses.erase(std::remove_if(calls.uses.begin(), calls.uses.end(), is_only_stored),
                   calls.uses.end());
  for (const CallEdge& edge : callees(calls, file)) {
    if (variable.kind == Variable::Kind::global) {
      if (!edge.is_guess || edge.kind == CallEdge::Kind::direct) {
        static_objects_.push_back({edge.node, &variable, &file});
      }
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
