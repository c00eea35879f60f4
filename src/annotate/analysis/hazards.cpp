#include "annotate/analysis/hazards.h"

#include <fmt/format.h>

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
        if ((graph.traits(edge.node) & (any_io | communicates)) == 0)
          offloaded.push_back(edge.node);
      }
    }
  }
}

// Whether an object is declared in a block that can end after FINI.
bool keeps_object_past_fini(const Function& function, const Phases& tracer) {
  return function.problem ||
         std::any_of(function.variants.begin(), function.variants.end(), [&](const Variant& body) {
           std::vector<bool> ends_late(body.size());
           for (StatementIndex at = body.size(); at-- > 1;) {
             if (ends_late[at] || (tracer.after_statement(body, at) & phase_after) != 0)
               ends_late[body[at].parent] = true;
           }
           for (StatementIndex at = 1; at < body.size(); ++at) {
             if ((body[at].parent == 0 || ends_late[body[at].parent]) &&
                 may_declare_object(body, at))
               return true;
           }
           return false;
         });
}

}  // namespace

Hazards::Hazards(const CallGraph& graph, const Symbols& symbols, const Phases& tracer)
    : graph_(graph), tracer_(tracer) {
  std::vector<NodeIndex> offloaded;
  std::vector<NodeIndex> overrides;
  std::vector<NodeIndex> constructors;
  std::vector<NodeIndex> handlers;
  std::vector<NodeIndex> destructors;
  std::optional<Likelihood> destroys_late;
  for (const Function* function : graph.functions()) {
    if (function == &function->file->functions.front())
      add_offloaded(*function->file, graph, offloaded);
    if (replaces_library_function(*function, symbols)) overrides.push_back(function->node);
    if (function->has(runs_before_main)) constructors.push_back(function->node);
    if (function->has(runs_after_main)) handlers.push_back(function->node);
    if (starts_with(function->name, "~")) destructors.push_back(function->node);
    if (function->file->is_cpp() && destroys_late != Likelihood::likely &&
        tracer.on_entry(*function) != 0 &&
        (tracer.on_return(*function, phase_within) & phase_after) != 0) {
      destroys_late =
          keeps_object_past_fini(*function, tracer) ? Likelihood::likely : Likelihood::remote;
    }
  }
  for (const auto& registration : graph.exit_handlers()) {
    if ((graph.traits(registration.first) & stops_tracer) == 0)
      handlers.push_back(registration.first);
  }

  add_source({Kind::context, Likelihood::likely, "can be offloaded to a GPU"}, offloaded,
             CallEdge::Kind::direct);
  add_source({Kind::context, Likelihood::likely, "replaces a library function that DFTracer calls",
              Likelihood::remote},
             overrides);
  add_source({Kind::context, Likelihood::likely, "can run in a signal handler", Likelihood::likely},
             graph.signal_handlers());
  add_source({Kind::before_init, Likelihood::certain, "can run before main"}, constructors);
  add_source(
      {Kind::before_init, Likelihood::likely, "can run when a global object is made or destroyed"},
      graph.static_objects());
  add_source({Kind::after_fini, Likelihood::likely, "can run at exit"}, handlers);
  add_source({Kind::after_fini, Likelihood::remote, "may run at exit or in a signal handler",
              Likelihood::remote},
             graph.passed_to_registrars());
  add_source(
      {Kind::before_init, Likelihood::remote, "may run before main, for a macro at file scope"},
      graph.used_by_global_macros());
  add_source({Kind::after_fini, Likelihood::remote, "may outlive FINI in a detached thread",
              Likelihood::remote},
             graph.detached_threads());
  // Members and smart pointers hide which destructors run when a function returns after FINI: any
  // of them may.
  if (destroys_late)
    add_source({Kind::after_fini, *destroys_late, "can run in a destructor after FINI"},
               destructors);
}

void Hazards::add_source(Hazard hazard, const std::vector<NodeIndex>& seeds, CallEdge::Kind up_to) {
  if (seeds.empty()) return;
  sources_.push_back({std::move(hazard), graph_.reach(seeds, up_to),
                      graph_.reach(seeds, CallEdge::Kind::direct, false, false)});
}

std::optional<Hazard> Hazards::of(const Function& function, bool is_guard_only) const {
  std::optional<Hazard> worst = of_itself(function);
  const auto consider = [&](std::optional<Hazard> hazard) {
    if (!hazard || (is_guard_only && hazard->likelihood <= hazard->guard_covers)) return;
    if (!worst || hazard->likelihood > worst->likelihood) worst = std::move(hazard);
  };
  consider(of_jumps(function));
  for (const Source& source : sources_) consider(inherited(function, source));
  consider(of_phase(function));
  return worst;
}

std::optional<Hazard> Hazards::inherited(const Function& function, const Source& source) const {
  if (source.by_any_call[function.node] == no_index) return std::nullopt;
  const bool is_direct = source.by_direct_calls[function.node] != no_index;
  const std::vector<NodeIndex>& reached = is_direct ? source.by_direct_calls : source.by_any_call;
  const Function* outermost = &function;
  for (NodeIndex node = function.node; reached[node] != node;) {
    node = reached[node];
    if (graph_.function(node) != nullptr) outermost = graph_.function(node);
  }
  Hazard hazard = source.hazard;
  if (!is_direct) hazard.likelihood = Likelihood::remote;
  if (outermost != &function)
    hazard.reason += fmt::format(" (through {})", outermost->qualified_name());
  return hazard;
}

std::optional<Hazard> Hazards::of_itself(const Function& function) const {
  if (function.has(is_constexpr)) return Hazard{Kind::context, Likelihood::certain, "is constexpr"};
  if (function.has(runs_on_device))
    return Hazard{Kind::context, Likelihood::certain, "can run on a GPU"};
  if (contains(function.name, "\""))
    return Hazard{Kind::context, Likelihood::likely,
                  "has a quote in its name, which breaks a trace made without the guard"};
  if (function.has(has_no_effects))
    return Hazard{Kind::context, Likelihood::likely, "is declared pure, const or naked"};
  return std::nullopt;
}

std::optional<Hazard> Hazards::of_jumps(const Function& function) const {
  if ((graph_.own_traits(function.node) & shares_stack) != 0)
    return Hazard{Kind::context, Likelihood::likely, "returns twice, through setjmp or vfork",
                  Likelihood::likely};
  if ((graph_.traits(function.node) & jumps_out) != 0)
    return Hazard{Kind::context, Likelihood::likely, "can be left by longjmp", Likelihood::likely};
  return std::nullopt;
}

std::string Hazards::outside_origin(const Function& function) const {
  NodeIndex caller = tracer_.outside_caller(function.node);
  while (caller != no_index && graph_.function(caller) == nullptr)
    caller = tracer_.outside_caller(caller);
  if (caller == no_index) return {};
  const Function& calling = *graph_.function(caller);
  const Variant& body = calling.variants.front();
  TokenIndex call = body.tokens.find(body.body_tokens(), function.name);
  for (StatementIndex at = body.size(); at-- > 0;) {
    const TokenIndex use = body.tokens.find(body[at].expression, function.name);
    if (use != no_index && (tracer_.at_statement(calling, body, at) & ~phase_within) != 0)
      call = use;
  }
  const Offset offset = call == no_index ? calling.name_offset : body.tokens[call].begin();
  return fmt::format(
      " ({} by {}, {}:{})", call == no_index ? "perhaps called indirectly" : "called",
      calling.qualified_name(), calling.file->path(), calling.file->original_line(offset));
}

std::optional<Hazard> Hazards::of_phase(const Function& function) const {
  const Traits own = graph_.own_traits(function.node);
  if ((own & starts_tracer) != 0) return std::nullopt;
  const States entry = tracer_.on_entry(function);
  const auto likelihood_of = [entry](Phase certain, Phase likely) {
    return (entry & certain) != 0  ? Likelihood::certain
           : (entry & likely) != 0 ? Likelihood::likely
                                   : Likelihood::remote;
  };
  const Likelihood early = likelihood_of(phase_before, phase_maybe_before);
  const Likelihood late = likelihood_of(phase_after, phase_maybe_after);
  if ((entry & any_before) != 0 && early >= late) {
    const bool leads_to_init = (graph_.traits(function.node) & starts_tracer) != 0;
    return Hazard{Kind::before_init, early,
                  leads_to_init ? "starts before the INIT that it leads to"
                                : "can run before INIT" + outside_origin(function)};
  }
  if ((entry & any_after) != 0)
    return Hazard{Kind::after_fini, late, "can run after FINI" + outside_origin(function)};
  if ((own & stops_tracer) == 0 && (tracer_.on_return(function, phase_within) & phase_after) != 0) {
    return Hazard{Kind::after_fini, Likelihood::likely,
                  "can return after a function that it calls has run FINI"};
  }
  return std::nullopt;
}

}  // namespace dft::annotate
