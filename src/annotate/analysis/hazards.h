// Finds the functions in which a span is unsafe, and says why. The checker reports the spans that
// they have, and selection gives them no new ones.
//
// A hazard comes from the function's own declaration, from a longjmp that it reaches, from its
// place before INIT or after FINI, or from a caller that runs in a special context, such as a
// signal handler. Contexts are passed down the call graph, and are less likely where an edge is a
// guess. A callback that a library runs in such a context is not seen.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "annotate/analysis/phases.h"

namespace dft::annotate {

struct Hazard {
  enum class Kind { before_init, after_fini, context };
  // Selection heeds all three. The checker keeps quiet about a remote hazard. A hazard is remote if
  // only a guessed call leads to it, or if its cause is itself a guess, such as that a detached
  // thread outlives FINI.
  enum class Likelihood { remote, likely, certain };

  Kind kind = Kind::context;
  Likelihood likelihood = Likelihood::certain;
  std::string reason;  // completes "the function ..."
  // In a special context, the span of kit_guard_only.h is safe up to this likelihood. It is always
  // safe before INIT and after FINI.
  std::optional<Likelihood> guard_covers = std::nullopt;

  // Only what cannot compile is an error. The guard makes the rest safe, but a run may be without
  // it.
  Severity severity() const {
    return kind == Kind::context && likelihood == Likelihood::certain ? Severity::error
                                                                      : Severity::warning;
  }
};

class Hazards {
 public:
  Hazards(const CallGraph& graph, const Symbols& symbols, const Phases& tracer);

  // The function's most likely hazard. One that holds INIT or FINI has to be judged by its
  // statements too: see Phases::at_statement.
  std::optional<Hazard> of(const Function& function) const;
  // The same, for a span that is recorded only in a run with the guard.
  std::optional<Hazard> of_guard_only_span(const Function& function) const;

 private:
  // A hazard of some functions, which everything that they lead to shares.
  struct Source {
    Hazard hazard;
    SearchTree by_any_call;
    SearchTree by_certain_calls;
    std::map<NodeIndex, GlobalUse> globals{};  // by seed, if globals are the cause
  };

  void add_context_sources(const Symbols& symbols);
  void add_early_and_late_sources();
  void add_source(Hazard hazard, const std::vector<NodeIndex>& seeds,
                  CallEdge::Kind up_to = CallEdge::Kind::possible);

  void add_global_source(Hazard hazard, const std::vector<GlobalUse>& uses);

  template <typename Counts>
  std::optional<Hazard> most_likely(const Function& function, Counts counts) const;
  std::optional<Hazard> of_jumps(const Function& function) const;
  std::optional<Hazard> of_phase(const Function& function) const;
  std::optional<Hazard> inherited(const Function& function, const Source& source) const;
  std::string describe_outside_call(const Function& function) const;

  const CallGraph& graph_;
  const Phases& tracer_;
  std::vector<Source> sources_;
};

}  // namespace dft::annotate
