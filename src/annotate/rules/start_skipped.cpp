// After a jump over START, the span is lost and END reads an unset pointer. clang refuses such a
// jump.
//
//   if (fd < 0) goto out;
//   START();
//   ...
//   out:
//   END();
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_start_skipped(BodyCheck& check) {
  const Variant& body = check.body;
  for (const AnnotatedSpan& span : check.spans) {
    if (span.start == nullptr) continue;
    const StatementIndex start = span.start->statement;
    for (StatementIndex at = start + 1; at < body.size() && is_inside(body, at, body[start].parent);
         ++at) {
      if (!body[at].is_label() || !span.can_be(at, span_unopened)) continue;
      check.report(at, fmt::format("a jump to this label passes over the START on line {}",
                                   check.line_of(start)));
      break;
    }
  }
}

}  // namespace

extern const Rule start_skipped{DiagnosticId::start_skipped, "No jump passes over START",
                                check_start_skipped, nullptr, Repair::needs_start_first};

}  // namespace dft::annotate::rules
