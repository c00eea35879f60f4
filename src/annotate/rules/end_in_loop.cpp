// An END that a loop repeats stops the span in the first iteration.
//
//   START();
//   for (i = 0; i < count; ++i) {
//     write(fd, blocks[i], size);
//     END();
//   }
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_end_in_loop(BodyCheck& check) {
  check.for_each_annotation(
      AnnotationKind::end, [&](const AnnotatedSpan& span, StatementIndex end) {
        if (!span.can_be(end, span_closed) ||
            !repeats_without_start(check.body, check.flow, span, end)) {
          return;
        }
        check.report(
            end, fmt::format("this END can run again, after {} is closed", check.describe(span)));
      });
}

}  // namespace

extern const Rule end_in_loop{DiagnosticId::end_in_loop, "A loop does not repeat END",
                              check_end_in_loop, nullptr, Repair::place_ends_afresh};

}  // namespace dft::annotate::rules
