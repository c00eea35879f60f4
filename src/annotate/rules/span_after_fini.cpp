#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_span_after_fini(BodyCheck& check) {
  const Function& function = check.function;
  const Phases& tracer = check.project.tracer_phases();
  const auto& hazard = check.hazard;
  for (const Span& span : check.spans) {
    if (span.start == nullptr) continue;
    if (hazard && hazard->kind == Hazard::Kind::after_fini) {
      check.report(hazard->severity(), span.start->statement,
                   fmt::format("'{}' {}", function.qualified_name(), hazard->reason),
                   "remove its annotations, or call FINI later");
      continue;
    }
    for (const Mark& mark : check.body.marks) {
      const Index at = mark.statement;
      if (mark.kind == MarkKind::fini && span.can_be(at, span_open)) {
        const bool in_scope = is_inside(check.body, at, check.body[span.start->statement].parent);
        if (span.closes_itself && (!in_scope || (tracer.on_return(function, phase_within) & phase_after) == 0))
          continue;
        check.error(at, fmt::format("{} is still open at FINI", check.describe(span)),
                    span.closes_itself ? "put the span in a block that ends before FINI" : "put END before FINI");
      } else if (mark.kind <= MarkKind::end && mark.region == span.region &&
                 tracer.at_statement(function, check.body, at) == phase_after) {
        check.error(at, fmt::format("{} runs after FINI", mark.opens() ? "START" : "END"), "move it before FINI");
      }
    }
  }
}

}  // namespace

extern const Rule span_after_fini{"span-after-fini", "Nothing annotated runs after FINI", check_span_after_fini};

}  // namespace dft::annotate::rules
