// Functions in which a span is unsafe, and why. The checker reports them and the rewriter leaves
// them out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "annotate/analysis/phases.h"

namespace dft::annotate {

struct Hazard {
  enum class Kind { before_init, after_fini, context };
  // The rewriter heeds all three. The checker keeps quiet about what only a guessed call through a
  // pointer leads to.
  enum class Likelihood { remote, likely, certain };

  Kind kind = Kind::context;
  Likelihood likelihood = Likelihood::certain;
  std::string reason;  // completes "the function ..."
  // Up to this likelihood, the span of kit_guard_only.h is safe all the same.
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

  // A function that holds INIT or FINI is judged by its statements instead: see
  // Phases::at_statement.
  std::optional<Hazard> of(const Function& function, bool is_guard_only = false) const;

 private:
  // Everything that some functions lead to shares their hazard.
  struct Source {
    Hazard hazard;
    std::vector<NodeIndex> by_any_call;  // as CallGraph::reach gives it
    std::vector<NodeIndex> by_direct_calls;
  };

  void add_source(Hazard hazard, const std::vector<NodeIndex>& seeds,
                  CallEdge::Kind up_to = CallEdge::Kind::possible);
  std::optional<Hazard> of_itself(const Function& function) const;
  std::optional<Hazard> of_jumps(const Function& function) const;
  std::optional<Hazard> of_phase(const Function& function) const;
  std::optional<Hazard> inherited(const Function& function, const Source& source) const;
  std::string outside_origin(const Function& function) const;

  const CallGraph& graph_;
  const Phases& tracer_;
  std::vector<Source> sources_;
};

}  // namespace dft::annotate
