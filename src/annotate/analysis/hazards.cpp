#include "annotate/analysis/hazards.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "annotate/analysis/statement_queries.h"
#include "annotate/analysis/variables.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

using Kind = Hazard::Kind;
using Likelihood = Hazard::Likelihood;

bool replaces_library_function(const Function& function, const Symbols& symbols) {
  if (!function.owner.empty() || function.has(is_static)) return false;
  if (starts_with_any(function.name, {"operator new", "operator delete"})) return true;
  return !function.file->is_cpp() && (symbols.find(function.name)->traits & is_used_by_tracer) != 0;
}

// Whether the directive is a #pragma that starts with these words, as `#pragma omp target map(a)`
// starts with "omp" and "target".
bool is_pragma(const Directive& directive, WordList words) {
  return directive.name == "pragma" && directive.operands.size() >= words.size() &&
         std::equal(words.begin(), words.end(), directive.operands.begin(),
                    [](std::string_view word, const Token& token) { return token.is(word); });
}

// Functions that OpenMP or OpenACC may compile for a GPU: those declared so, and what a function
// with a kernel calls.
void add_offloaded(const SourceFile& file, const CallGraph& graph,
                   std::vector<NodeIndex>& offloaded) {
  auto function = file.functions.begin();
  bool declares_target = false;
  const auto pass_functions_before = [&](Offset offset) {
    for (; function != file.functions.end() && function->close_brace < offset; ++function) {
      if (declares_target) offloaded.push_back(function->node);
    }
  };
  for (const Directive& directive : file.parsed->lexed.directives) {
    if (directive.name != "pragma") continue;
    pass_functions_before(directive.begin);
    if (function == file.functions.end()) return;
    if (is_pragma(directive, {"omp", "declare", "target"}) ||
        is_pragma(directive, {"omp", "begin", "declare", "target"})) {
      declares_target = true;
    } else if (is_pragma(directive, {"omp", "end", "declare", "target"})) {
      declares_target = false;
    } else if (is_pragma(directive, {"acc", "routine"})) {
      offloaded.push_back(function->node);
    } else if (is_pragma(directive, {"omp", "target"}) || is_pragma(directive, {"acc"})) {
      for (const CallEdge& edge : graph.callees(function->node)) {
        if (!graph.reaches(edge.node, any_io | communicates)) offloaded.push_back(edge.node);
      }
    }
  }
}

// Whether an object is declared in a block that can end after FINI.
bool keeps_object_past_fini(const Variant& body, const Phases& tracer) {
  std::vector<bool> ends_late(body.size());
  ends_late[outer_block] = true;
  // A parent comes before its children, so going backwards passes the mark outwards.
  for (StatementIndex at = body.size() - 1; at > outer_block; --at) {
    if (ends_late[at] || (tracer.after_statement(body, at) & phase_after) != 0) {
      ends_late[body[at].parent] = true;
    }
  }
  for (StatementIndex at = 1; at < body.size(); ++at) {
    if (ends_late[body[at].parent] && may_declare_object(body, at)) return true;
  }
  return false;
}

// How likely a C++ function is to destroy its locals after FINI; nothing if none returns then.
std::optional<Likelihood> likelihood_of_late_destructors(const CallGraph& graph,
                                                         const Phases& tracer) {
  std::optional<Likelihood> likelihood;
  for (const Function* function : graph.functions()) {
    if (!function->file->is_cpp() || tracer.on_entry(*function) == 0) continue;
    if ((tracer.on_return(*function, phase_within) & phase_after) == 0) continue;
    if (function->problem) return Likelihood::likely;
    for (const Variant& body : function->variants) {
      if (keeps_object_past_fini(body, tracer)) return Likelihood::likely;
    }
    likelihood = Likelihood::remote;
  }
  return likelihood;
}

std::optional<Hazard> hazard_of_declaration(const Function& function) {
  if (function.has(is_constexpr)) return Hazard{Kind::context, Likelihood::certain, "is constexpr"};
  if (function.has(runs_on_device)) {
    return Hazard{Kind::context, Likelihood::certain, "can run on a GPU"};
  }
  if (contains(function.name, "\"")) {
    return Hazard{Kind::context, Likelihood::likely,
                  "has a quote in its name, which breaks a trace made without the guard"};
  }
  if (function.has(has_no_effects)) {
    return Hazard{Kind::context, Likelihood::likely, "is declared pure, const or naked"};
  }
  return std::nullopt;
}

// Gives "'table' at grid.cpp:12". A macro at file scope is named by its first token.
std::string describe_global(const GlobalUse& use) {
  const Variable& variable = *use.variable;
  const Token& first = variable.tokens[0];
  return fmt::format("'{}' at {}:{}", variable.name.empty() ? first.text() : variable.name,
                     use.file->path(), use.file->original_line(first.begin()));
}

Hazard with_guard_covering(Likelihood covered, Hazard hazard) {
  hazard.guard_covers = covered;
  return hazard;
}

Likelihood likelihood_in(States entry, Phase certain, Phase likely) {
  if ((entry & certain) != 0) return Likelihood::certain;
  if ((entry & likely) != 0) return Likelihood::likely;
  return Likelihood::remote;
}

// The caller's first use of the name before INIT or after FINI, or else its first use of all.
TokenIndex find_outside_call(const Function& caller, std::string_view name, const Phases& tracer) {
  const Variant& body = caller.variants.front();
  for (StatementIndex at = 0; at < body.size(); ++at) {
    const TokenIndex use = body.tokens.find(body[at].expression, name);
    if (use != no_index && (tracer.at_statement(caller, body, at) & ~phase_within) != 0) return use;
  }
  return body.tokens.find(body.body_tokens(), name);
}

}  // namespace

Hazards::Hazards(const CallGraph& graph, const Symbols& symbols, const Phases& tracer)
    : graph_(graph), tracer_(tracer) {
  // Of two hazards that are equally likely, the one that is added first is reported.
  add_context_sources(symbols);
  add_early_and_late_sources();
}

void Hazards::add_context_sources(const Symbols& symbols) {
  std::vector<NodeIndex> offloaded;
  std::vector<NodeIndex> replacements;
  for (const Function* function : graph_.functions()) {
    const bool is_first_in_file = function == &function->file->functions.front();
    if (is_first_in_file) add_offloaded(*function->file, graph_, offloaded);
    if (replaces_library_function(*function, symbols)) replacements.push_back(function->node);
  }
  add_source({Kind::context, Likelihood::likely, "can be offloaded to a GPU"}, offloaded,
             CallEdge::Kind::direct);
  add_source(
      with_guard_covering(Likelihood::remote, {Kind::context, Likelihood::likely,
                                               "replaces a library function that DFTracer calls"}),
      replacements);
  add_source(with_guard_covering(Likelihood::likely, {Kind::context, Likelihood::likely,
                                                      "can run in a signal handler"}),
             graph_.signal_handlers());
}

void Hazards::add_early_and_late_sources() {
  std::vector<NodeIndex> before_main;
  std::vector<NodeIndex> at_exit;
  std::vector<NodeIndex> destructors;
  for (const Function* function : graph_.functions()) {
    if (function->has(runs_before_main)) before_main.push_back(function->node);
    if (function->has(runs_after_main)) at_exit.push_back(function->node);
    if (starts_with(function->name, "~")) destructors.push_back(function->node);
  }
  for (const NodeIndex handler : graph_.exit_handlers()) {
    if (!graph_.reaches(handler, stops_tracer)) at_exit.push_back(handler);
  }

  add_source({Kind::before_init, Likelihood::certain, "can run before main"}, before_main);
  add_global_source(
      {Kind::before_init, Likelihood::likely, "can run when a global object is made or destroyed"},
      graph_.static_objects());
  add_source({Kind::after_fini, Likelihood::likely, "can run at exit"}, at_exit);
  add_source({Kind::after_fini, Likelihood::remote, "may run at exit or in a signal handler"},
             graph_.passed_to_registrars());
  add_global_source(
      {Kind::before_init, Likelihood::remote, "may run before main, for a macro at file scope"},
      graph_.used_by_global_macros());
  add_source({Kind::after_fini, Likelihood::remote, "may outlive FINI in a detached thread"},
             graph_.detached_threads());
  // Members and smart pointers hide which destructors run when a function returns after FINI, so
  // any of them may.
  if (const auto likelihood = likelihood_of_late_destructors(graph_, tracer_)) {
    add_source({Kind::after_fini, *likelihood, "can run in a destructor after FINI"}, destructors);
  }
}

void Hazards::add_source(Hazard hazard, const std::vector<NodeIndex>& seeds, CallEdge::Kind up_to) {
  if (seeds.empty()) return;
  sources_.push_back({std::move(hazard), graph_.search_callees(seeds, up_to),
                      graph_.search_certain_callees(seeds)});
}

void Hazards::add_global_source(Hazard hazard, const std::vector<GlobalUse>& uses) {
  if (uses.empty()) return;
  std::vector<NodeIndex> seeds;
  seeds.reserve(uses.size());
  for (const GlobalUse& use : uses) seeds.push_back(use.node);
  add_source(std::move(hazard), seeds);
  for (const GlobalUse& use : uses) sources_.back().globals.emplace(use.node, use);
}

template <typename Counts>
std::optional<Hazard> Hazards::most_likely(const Function& function, Counts counts) const {
  std::optional<Hazard> worst = hazard_of_declaration(function);
  const auto consider = [&](std::optional<Hazard> hazard) {
    if (!hazard || !counts(*hazard)) return;
    if (!worst || hazard->likelihood > worst->likelihood) worst = std::move(hazard);
  };
  consider(of_jumps(function));
  for (const Source& source : sources_) consider(inherited(function, source));
  consider(of_phase(function));
  return worst;
}

std::optional<Hazard> Hazards::of(const Function& function) const {
  return most_likely(function, [](const Hazard&) { return true; });
}

std::optional<Hazard> Hazards::of_guard_only_span(const Function& function) const {
  return most_likely(function, [](const Hazard& hazard) {
    // The guard traces from before the first constructor until after the last destructor.
    if (hazard.kind != Kind::context) return false;
    return !hazard.guard_covers || hazard.likelihood > *hazard.guard_covers;
  });
}

std::optional<Hazard> Hazards::inherited(const Function& function, const Source& source) const {
  if (source.by_any_call[function.node] == no_index) return std::nullopt;
  const bool is_certain = source.by_certain_calls[function.node] != no_index;
  const SearchTree& reached_from = is_certain ? source.by_certain_calls : source.by_any_call;
  const Function* outermost = &function;
  NodeIndex node = function.node;
  while (reached_from[node] != node) {
    node = reached_from[node];
    if (graph_.function(node) != nullptr) outermost = graph_.function(node);
  }
  Hazard hazard = source.hazard;
  if (!is_certain) hazard.likelihood = Likelihood::remote;
  const bool is_indirect = outermost != &function;
  const auto global = source.globals.find(node);
  if (global != source.globals.end()) {
    const std::string through = is_indirect ? ", through " + outermost->qualified_name() : "";
    hazard.reason += fmt::format(" ({}{})", describe_global(global->second), through);
  } else if (is_indirect) {
    hazard.reason +=
        fmt::format(" (through {}, {}:{})", outermost->qualified_name(), outermost->file->path(),
                    outermost->file->original_line(outermost->name_offset));
  }
  return hazard;
}

std::optional<Hazard> Hazards::of_jumps(const Function& function) const {
  const bool returns_twice = graph_.calls(function.node, shares_stack);
  if (!returns_twice && !graph_.reaches(function.node, jumps_out)) return std::nullopt;
  const char* reason =
      returns_twice ? "returns twice, through setjmp or vfork" : "can be left by longjmp";
  return with_guard_covering(Likelihood::likely, {Kind::context, Likelihood::likely, reason});
}

// Gives " (called by main, main.c:12)" for the call that comes before INIT or after FINI.
std::string Hazards::describe_outside_call(const Function& function) const {
  NodeIndex node = tracer_.outside_caller(function.node);
  while (node != no_index && graph_.function(node) == nullptr) node = tracer_.outside_caller(node);
  if (node == no_index) return {};
  const Function& caller = *graph_.function(node);
  const TokenIndex call = find_outside_call(caller, function.name, tracer_);
  const bool is_named = call != no_index;
  const Offset offset =
      is_named ? caller.variants.front().tokens[call].begin() : caller.name_offset;
  return fmt::format(" ({} by {}, {}:{})", is_named ? "called" : "perhaps called indirectly",
                     caller.qualified_name(), caller.file->path(),
                     caller.file->original_line(offset));
}

std::optional<Hazard> Hazards::of_phase(const Function& function) const {
  if (graph_.calls(function.node, starts_tracer)) return std::nullopt;
  const States entry = tracer_.on_entry(function);
  const Likelihood early = likelihood_in(entry, phase_before, phase_maybe_before);
  const Likelihood late = likelihood_in(entry, phase_after, phase_maybe_after);
  if ((entry & any_before) != 0 && early >= late) {
    if (graph_.reaches(function.node, starts_tracer)) {
      return Hazard{Kind::before_init, early, "starts before the INIT that it leads to"};
    }
    return Hazard{Kind::before_init, early,
                  "can run before INIT" + describe_outside_call(function)};
  }
  if ((entry & any_after) != 0) {
    return Hazard{Kind::after_fini, late, "can run after FINI" + describe_outside_call(function)};
  }
  const bool returns_late = (tracer_.on_return(function, phase_within) & phase_after) != 0;
  if (returns_late && !graph_.calls(function.node, stops_tracer)) {
    return Hazard{Kind::after_fini, Likelihood::likely,
                  "can return after a function that it calls has run FINI"};
  }
  return std::nullopt;
}

}  // namespace dft::annotate
