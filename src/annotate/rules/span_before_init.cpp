#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_span_before_init(BodyCheck& check) {
  const auto& hazard = check.hazard;
  const bool is_early = hazard && hazard->kind == Hazard::Kind::before_init;
  const Phases& tracer = check.project.tracer_phases();
  const bool leads_to_init =
      (check.project.graph().traits(check.function.node) & starts_tracer) != 0;
  for (const AnnotatedSpan& span : check.spans) {
    if (span.start == nullptr) continue;
    const StatementIndex start = span.start->statement;
    const States phases = tracer.at_statement(check.function, check.body, start);
    const bool follows_in_text = std::any_of(
        check.body.annotations.begin(), check.body.annotations.end(),
        [start](const AnnotationCall& annotation) {
          return annotation.kind == AnnotationKind::init && annotation.statement > start;
        });
    if (leads_to_init && ((phases & phase_before) != 0 || follows_in_text)) {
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
