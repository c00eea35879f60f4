#include "annotate/model/hazards.h"

#include <fmt/format.h>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

bool replaces_library_function(const Function& function, const Symbols& symbols) {
  if (!function.owner.empty() || function.has(is_static)) return false;
  if (starts_with_any(function.name, {"operator new", "operator delete"})) return true;
  return !function.file->is_cpp && (symbols.find(function.name)->traits & is_used_by_tracer) != 0;
}

bool is_pragma(const Directive& directive, WordList words) {
  return directive.name == "pragma" && directive.operands.size() >= words.size() &&
         std::equal(words.begin(), words.end(), directive.operands.begin(),
                    [](std::string_view word, const Token& token) { return token.is(word); });
}

// Functions that OpenMP or OpenACC may compile for a GPU: those declared so, and what a function with a kernel calls.
void add_offloaded(const SourceFile& file, const CallGraph& graph, std::vector<Index>& offloaded) {
  auto function = file.functions.begin();
  bool declares_target = false;
  const auto pass_functions_before = [&](Offset offset) {
    for (; function != file.functions.end() && function->close_brace < offset; ++function) {
      if (declares_target) offloaded.push_back(function->node);
    }
  };
  for (const Directive& directive : file.lexed.directives) {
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
        if ((graph.traits(edge.node) & (any_io | communicates)) == 0) offloaded.push_back(edge.node);
      }
    }
  }
}

}  // namespace

Hazards::Hazards(const CallGraph& graph, const Symbols& symbols, const Phases& tracer)
    : graph_(graph), symbols_(symbols), tracer_(tracer) {
  std::vector<Index> overrides;
  std::vector<Index> constructors;
  std::vector<Index> handlers;
  std::vector<Index> registrars;
  std::vector<Index> destructors;
  std::vector<Index> offloaded;
  bool cpp_outlives_fini = false;
  for (const Function* function : graph.functions()) {
    if (function == &function->file->functions.front()) add_offloaded(*function->file, graph, offloaded);
    if (replaces_library_function(*function, symbols)) overrides.push_back(function->node);
    if (function->has(runs_before_main)) constructors.push_back(function->node);
    if (function->has(runs_after_main)) handlers.push_back(function->node);
    if (function->file->is_cpp && (tracer.on_return(*function, phase_within) & phase_after) != 0 &&
        tracer.on_entry(*function) != 0) {
      cpp_outlives_fini = true;
    }
  }
  // Members and smart pointers hide which destructors run when such a function returns: any of them may.
  for (const Function* function : graph.functions()) {
    if (cpp_outlives_fini && starts_with(function->name, "~")) destructors.push_back(function->node);
  }
  for (const auto& [handler, registrar] : graph.exit_handlers()) {
    if ((graph.traits(handler) & stops_tracer) == 0) {
      handlers.push_back(handler);
    } else if (registrar != no_index) {
      registrars.push_back(registrar);
    }
  }
  constexpr auto any_call = CallEdge::Kind::possible;
  on_device_ = graph.reach(offloaded, CallEdge::Kind::direct);
  in_signal_handler_ = graph.reach(graph.signal_handlers(), any_call);
  in_library_override_ = graph.reach(overrides, any_call);
  before_main_ = graph.reach(constructors, any_call);
  in_static_object_ = graph.reach(graph.static_objects(), any_call);
  after_main_ = graph.reach(handlers, any_call);
  in_late_destructor_ = graph.reach(destructors, any_call);
  registers_fini_ = graph.reach(registrars, CallEdge::Kind::direct, true);
}

// " (through NAME)", naming the outermost function on the way to it.
std::string Hazards::origin(const Function& function, const std::vector<Index>& reached) const {
  const Function* outermost = &function;
  for (Index node = function.node; reached[node] != node;) {
    node = reached[node];
    if (graph_.function(node) != nullptr) outermost = graph_.function(node);
  }
  return outermost == &function ? "" : fmt::format(" (through {})", outermost->qualified_name());
}

std::string Hazards::outside_origin(const Function& function) const {
  Index caller = tracer_.outside_caller(function.node);
  while (caller != no_index && graph_.function(caller) == nullptr) caller = tracer_.outside_caller(caller);
  return caller == no_index ? "" : fmt::format(" (called by {})", graph_.function(caller)->qualified_name());
}

std::optional<Hazard> Hazards::of(const Function& function) const {
  const std::optional<Hazard> context = of_context(function);
  if (context && context->is_certain) return context;
  const std::optional<Hazard> lifetime = of_lifetime(function);
  return lifetime ? lifetime : context;
}

std::optional<Hazard> Hazards::of_context(const Function& function) const {
  const auto hazard = [](std::string reason, bool is_certain) {
    return Hazard{Hazard::Kind::context, is_certain, std::move(reason)};
  };
  const Index node = function.node;
  if (function.has(is_constexpr)) return hazard("is constexpr", true);
  if (function.has(runs_on_device)) return hazard("can run on a GPU", true);
  if (on_device_[node] != no_index) return hazard("can be offloaded to a GPU" + origin(function, on_device_), false);
  if (function.has(has_no_effects)) return hazard("is declared pure, const or naked", false);
  if (in_library_override_[node] != no_index) {
    return hazard("replaces a library function that DFTracer calls" + origin(function, in_library_override_), false);
  }
  if (in_signal_handler_[node] != no_index) {
    return hazard("can run in a signal handler" + origin(function, in_signal_handler_), false);
  }
  if ((graph_.traits(node) & jumps_out) != 0) return hazard("can be left by longjmp", false);
  if ((graph_.own_traits(node) & shares_stack) != 0) return hazard("calls vfork or setjmp", false);
  return std::nullopt;
}

std::optional<Hazard> Hazards::of_lifetime(const Function& function) const {
  const auto early = [](std::string reason, bool is_certain) {
    return Hazard{Hazard::Kind::before_init, is_certain, std::move(reason)};
  };
  const auto late = [](std::string reason, bool is_certain) {
    return Hazard{Hazard::Kind::after_fini, is_certain, std::move(reason)};
  };
  const Index node = function.node;
  if (before_main_[node] != no_index) return early("can run before main" + origin(function, before_main_), true);
  if (in_static_object_[node] != no_index) {
    return early("can run when a global object is made or destroyed" + origin(function, in_static_object_), false);
  }
  if (after_main_[node] != no_index) return late("can run at exit" + origin(function, after_main_), false);
  if (in_late_destructor_[node] != no_index) {
    return late("can run in a destructor after FINI" + origin(function, in_late_destructor_), false);
  }
  if ((graph_.own_traits(node) & starts_tracer) != 0) return std::nullopt;

  const States entry = tracer_.on_entry(function);
  if ((entry & (phase_before | phase_maybe_before)) != 0) {
    const bool leads_to_init = (graph_.traits(node) & starts_tracer) != 0;
    return early(
        leads_to_init ? "starts before the INIT that it leads to" : "can run before INIT" + outside_origin(function),
        (entry & phase_before) != 0);
  }
  if ((entry & (phase_after | phase_maybe_after)) != 0) {
    return late("can run after FINI" + outside_origin(function), (entry & phase_after) != 0);
  }
  if ((graph_.own_traits(node) & stops_tracer) == 0 && (tracer_.on_return(function, phase_within) & phase_after) != 0) {
    return late("can return after a function that it calls has run FINI", false);
  }
  return std::nullopt;
}

}  // namespace dft::annotate
