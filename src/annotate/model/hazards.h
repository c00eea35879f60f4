// Functions in which a span is unsafe, and why. The checker reports them and the rewriter leaves them out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "annotate/model/phases.h"

namespace dft::annotate {

struct Hazard {
  enum class Kind { before_init, after_fini, context };
  Kind kind = Kind::context;
  bool is_certain = true;
  std::string reason;  // completes "the function ..."
};

class Hazards {
 public:
  Hazards(const CallGraph& graph, const Symbols& symbols, const Phases& tracer);

  // A function that holds INIT or FINI is judged by its statements instead: see Phases::at_statement.
  std::optional<Hazard> of(const Function& function) const;
  // Whether it, or a function that it calls, registers FINI with atexit.
  bool registers_fini(const Function& function) const { return registers_fini_[function.node] != no_index; }

 private:
  std::optional<Hazard> of_context(const Function& function) const;
  std::optional<Hazard> of_lifetime(const Function& function) const;
  std::string origin(const Function& function, const std::vector<Index>& reached) const;
  std::string outside_origin(const Function& function) const;

  const CallGraph& graph_;
  const Symbols& symbols_;
  const Phases& tracer_;
  std::vector<Index> on_device_;
  std::vector<Index> in_signal_handler_;
  std::vector<Index> in_library_override_;
  std::vector<Index> before_main_;
  std::vector<Index> in_static_object_;
  std::vector<Index> after_main_;
  std::vector<Index> in_late_destructor_;
  std::vector<Index> registers_fini_;
};

}  // namespace dft::annotate
