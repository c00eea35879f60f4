// After a span has started before INIT, a run without the guard traces no I/O at all.
//
//   void read_options(void) { START(); ... }
//   int main(void) { read_options(); INIT(NULL, NULL, NULL); ... }
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

bool has_init_after(const Variant& body, StatementIndex start) {
  return std::any_of(body.annotations.begin(), body.annotations.end(), [start](auto& annotation) {
    return annotation.kind == AnnotationKind::init && annotation.statement > start;
  });
}

void check_span_before_init(BodyCheck& check) {
  const auto& hazard = check.hazard;
  const bool is_early = hazard && hazard->kind == Hazard::Kind::before_init;
  const Phases& tracer = check.project.tracer_phases();
  const bool leads_to_init = check.project.graph().reaches(check.function.node, starts_tracer);
  for (const AnnotatedSpan& span : check.spans) {
    if (span.start == nullptr) continue;
    const StatementIndex start = span.start->statement;
    const States phases = tracer.at_statement(check.function, check.body, start);
    if (leads_to_init && ((phases & phase_before) != 0 || has_init_after(check.body, start))) {
      check.report(start, "START runs before INIT, and then a run without the guard traces no I/O",
                   "move START after INIT, or remove it");
    } else if (is_early && !leads_to_init) {
      check.report(start,
                   fmt::format("'{}' {}, and then a run without the guard traces no I/O",
                               check.function.qualified_name(), hazard->reason),
                   "remove its annotations, or call INIT earlier");
    }
  }
}

}  // namespace

extern const Rule span_before_init{DiagnosticId::span_before_init,
                                   "Nothing annotated runs before INIT", check_span_before_init};

}  // namespace dft::annotate::rules
