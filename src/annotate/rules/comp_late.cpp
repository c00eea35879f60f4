#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_comp_late(BodyCheck& check) {
  const AnnotatedSpan* span = check.own_span();
  const Variant& body = check.body;
  const AnnotationCall* comp = span == nullptr ? nullptr : comp_tag(body, *span);
  if (comp == nullptr || comp->statement <= span->start->statement + 1) return;
  const AnnotationCall* previous = body.annotation_at(comp->statement - 1);
  if (previous != nullptr && previous->kind == AnnotationKind::end_on_return) return;

  const std::vector<States> untagged = check.flow.propagate(
      span->start->statement, 1, [&](StatementIndex at, States states) -> States {
        const AnnotationCall* annotation = body.annotation_at(at);
        return annotation != nullptr && annotation->region.empty() && is_comp_tag(body, *annotation)
                   ? 0
                   : states;
      });
  bool is_missed = untagged[check.flow.end()] != 0;
  for (StatementIndex at = 0; at < body.size(); ++at) {
    const bool ends = body.annotation_at(at) != nullptr &&
                      body.annotation_at(at)->kind == AnnotationKind::end &&
                      body.annotation_at(at)->region.empty();
    is_missed |=
        untagged[at] != 0 && (ends || body[at].kind == Stmt::return_ || body[at].effect.may_return);
  }
  check.report_as(is_missed ? Severity::error : Severity::note, comp->statement,
                  is_missed ? "some paths end the span without this comp tag"
                            : "the comp tag does not directly follow START");
}

}  // namespace

extern const Rule comp_late{DiagnosticId::comp_late, "The comp tag directly follows START",
                            check_comp_late};

}  // namespace dft::annotate::rules
