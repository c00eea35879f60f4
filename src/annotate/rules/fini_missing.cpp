// INIT arranges for FINI to run at exit, but _exit() and abort() run no such handler. A run without
// the guard then leaves a trace that is cut or empty.
//
//   INIT(NULL, NULL, NULL);
//   if (argc < 2) abort();
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_fini_missing(BodyCheck& check) {
  const Variant& body = check.body;
  // In a function that forks, such an exit is likely the child's.
  const bool has_child = check.project.graph().reaches(check.function.node, forks | shares_stack);
  if (!check.function.has_annotation(AnnotationKind::init) || has_child) return;
  for (StatementIndex at = 0; at < body.size(); ++at) {
    if ((check.project.tracer_phases().after_statement(body, at) & phase_within) == 0) continue;
    if ((check.project.symbols().traits_of_sole_call(body, at) & exits_abruptly) == 0) continue;
    check.report(
        at, "this ends the program without FINI, which loses the trace of a run without the guard",
        "put DFTRACER_C_FINI(); before it");
  }
}

}  // namespace

extern const Rule fini_missing{DiagnosticId::fini_missing, "FINI precedes _exit and abort",
                               check_fini_missing};

}  // namespace dft::annotate::rules
