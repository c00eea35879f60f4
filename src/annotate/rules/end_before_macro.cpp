// An END before a macro that only sometimes returns stops the span early whenever it does not.
//
//   #define CHECK(call) if ((call) < 0) return -1
//   ...
//   END();
//   CHECK(fsync(fd));
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_end_before_macro(BodyCheck& check) {
  check.for_each_annotation(
      AnnotationKind::end, [&](const AnnotatedSpan& span, StatementIndex end) {
        const StatementIndex next = check.body[end].next;
        if (next == no_index || !check.body[next].effect.may_return ||
            check.body[next].effect.never_continues) {
          return;
        }
        check.report(end, fmt::format("the macro below may not return, and then {} has ended early",
                                      check.describe(span)));
      });
}

}  // namespace

extern const Rule end_before_macro{DiagnosticId::end_before_macro,
                                   "END does not precede a macro that may fall through",
                                   check_end_before_macro, nullptr, Repair::place_ends_afresh};

}  // namespace dft::annotate::rules
