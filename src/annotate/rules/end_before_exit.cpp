#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_end_before_exit(BodyCheck& check) {
  for (const AnnotatedSpan& span : check.spans) {
    for (StatementIndex at = 0; span.needs_end() && at < check.body.size(); ++at) {
      if (!span.can_be(at, span_open) || !is_plain_exit(check.body, at)) continue;
      if (check.may_end_at_fini(span) &&
          (span.can_be(at, span_closed) || check.function.variants.size() > 1))
        continue;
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
