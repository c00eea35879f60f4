// A run without the guard loses a span that starts after FINI.
//
//   void clean_up(void) { START(); ... }
//   int main(void) { ... FINI(); clean_up(); }
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_span_after_fini(BodyCheck& check) {
  const Function& function = check.function;
  const Phases& tracer = check.project.tracer_phases();
  const auto& hazard = check.hazard;
  for (const AnnotatedSpan& span : check.spans) {
    if (span.start == nullptr) continue;
    if (hazard && hazard->kind == Hazard::Kind::after_fini) {
      check.report(span.start->statement,
                   fmt::format("'{}' {}", function.qualified_name(), hazard->reason),
                   "remove its annotations, or call FINI later");
      continue;
    }
    for (const AnnotationCall& annotation : check.body.annotations) {
      const StatementIndex at = annotation.statement;
      if (!annotation.opens() || annotation.region != span.region) continue;
      if (tracer.at_statement(function, check.body, at) != phase_after) continue;
      check.report(at, "START runs after FINI, so a run without the guard loses the span",
                   "move it before FINI");
    }
  }
}

}  // namespace

extern const Rule span_after_fini{DiagnosticId::span_after_fini,
                                  "Nothing annotated runs after FINI", check_span_after_fini};

}  // namespace dft::annotate::rules
