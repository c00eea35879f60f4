// A call that returns before the comp tag is set belongs to no category in the report.
//
//   START();
//   if (size == 0) return 0;
//   UPDATE_STR("comp", "io");
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// Whether some path from START leaves the span without passing a comp tag.
bool can_end_untagged(const BodyCheck& check, StatementIndex start) {
  const Variant& body = check.body;
  const auto stop_at_tag = [&](StatementIndex at, States states) -> States {
    const AnnotationCall* annotation = body.annotation_at(at);
    const bool is_tag =
        annotation != nullptr && annotation->region.empty() && is_comp_tag(body, *annotation);
    return is_tag ? 0 : states;
  };
  const std::vector<States> untagged = check.flow.propagate(start, span_open, stop_at_tag);
  for (StatementIndex at = 0; at < body.size(); ++at) {
    const bool ends_span =
        is_own_end(body, at) || body[at].kind == Stmt::return_ || body[at].effect.may_return;
    if (ends_span && untagged[at] != 0) return true;
  }
  return untagged[check.flow.end()] != 0;
}

void check_comp_late(BodyCheck& check) {
  const AnnotatedSpan* span = check.own_span();
  if (span == nullptr) return;
  const AnnotationCall* comp = comp_tag(check.body, *span);
  if (comp == nullptr || comp->statement <= span->start->statement + 1) return;
  // Release 0.1.0 wrote its helper between START and the tag.
  const AnnotationCall* previous = check.body.annotation_at(comp->statement - 1);
  if (previous != nullptr && previous->kind == AnnotationKind::end_on_return) return;

  if (can_end_untagged(check, span->start->statement)) {
    check.report(comp->statement, "some paths end the span without this comp tag");
  } else {
    check.report_as(Severity::note, comp->statement, "the comp tag does not directly follow START");
  }
}

}  // namespace

extern const Rule comp_late{DiagnosticId::comp_late, "The comp tag directly follows START",
                            check_comp_late};

}  // namespace dft::annotate::rules
