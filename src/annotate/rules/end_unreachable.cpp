// An END that follows a jump never runs.
//
//   return 0;
//   END();
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_end_unreachable(BodyCheck& check) {
  check.for_each_annotation(AnnotationKind::end, [&](const AnnotatedSpan&, StatementIndex end) {
    const StatementIndex previous = previous_statement(check.body, end);
    if (previous == no_index || !check.body[previous].is_jump()) return;
    // Under an #if, the jump may be absent from another variant.
    const Conditionals& conditionals = check.outer.file.conditionals();
    if (!conditionals.is_within(conditionals.arm_at(check.body.begin_of(end)),
                                conditionals.arm_at(check.body.begin_of(previous)))) {
      return;
    }
    check.report(end, fmt::format("this END follows a '{}', and never runs",
                                  first_word_of(check.body, previous)));
  });
}

}  // namespace

extern const Rule end_unreachable{DiagnosticId::end_unreachable, "END does not follow a jump",
                                  check_end_unreachable, nullptr, Repair::place_ends_afresh};

}  // namespace dft::annotate::rules
