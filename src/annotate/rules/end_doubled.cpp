// With DFTracer's own header, releases before 2.1 crash when a span is ended twice.
//
//   if (fd < 0) {
//     END();
//   }
//   END();
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_end_doubled(BodyCheck& check) {
  check.for_each_annotation(AnnotationKind::end, [&](const AnnotatedSpan& span,
                                                     StatementIndex end) {
    if (span.closes_itself) {
      check.report(
          end, fmt::format("{} closes itself, so this END closes it twice", check.describe(span)),
          "remove this END");
    } else if (span.can_be(end, span_closed) &&
               !repeats_without_start(check.body, check.flow, span, end)) {
      check.report(end, fmt::format("{} can already be closed at this END", check.describe(span)),
                   "keep one END on each path");
    }
  });
}

}  // namespace

extern const Rule end_doubled{DiagnosticId::end_doubled, "END runs at most once on each path",
                              check_end_doubled, nullptr, Repair::place_ends_afresh};

}  // namespace dft::annotate::rules
