// exit() does not unwind the stack, so a run without the guard loses a span that is open then.
//
//   START();
//   if (fd < 0) exit(1);
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// Whether a FINI may have ended the span on the way, in this variant or in another.
bool may_follow_fini(const BodyCheck& check, const AnnotatedSpan& span, StatementIndex exit) {
  return check.may_end_at_fini(span) &&
         (span.can_be(exit, span_closed) || check.function.variants.size() > 1);
}

void check_end_before_exit(BodyCheck& check) {
  for (const AnnotatedSpan& span : check.spans) {
    if (!span.needs_end()) continue;
    for (StatementIndex at = 0; at < check.body.size(); ++at) {
      if (!span.can_be(at, span_open) || !is_plain_exit(check.body, at)) continue;
      if (may_follow_fini(check, span, at)) continue;
      check.report(
          at,
          fmt::format("{} is still open at this exit, and is lost in a run without the guard",
                      check.describe(span)),
          fmt::format("put {} before it", BodyCheck::end_macro(span)));
    }
  }
}

}  // namespace

extern const Rule end_before_exit{DiagnosticId::end_before_exit, "END precedes exit",
                                  check_end_before_exit};

}  // namespace dft::annotate::rules
