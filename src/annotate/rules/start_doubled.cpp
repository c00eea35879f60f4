#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_start_doubled(BodyCheck& check) {
  for (const Span& span : check.spans) {
    const Mark* previous = nullptr;
    for (const Mark* mark : span.marks) {
      if (!mark->opens()) continue;
      // Separate blocks may reuse a region's name.
      if (previous != nullptr &&
          is_inside(check.body, mark->statement, check.body[previous->statement].parent)) {
        check.report(mark->statement,
                     fmt::format("{} already has a START, on line {}", check.describe(span),
                                 check.line_of(previous->statement)));
      }
      previous = mark;
    }
  }
}

}  // namespace

extern const Rule start_doubled{DiagnosticId::start_doubled, "A span has one START",
                                check_start_doubled, nullptr, Repair::needs_start_first};

}  // namespace dft::annotate::rules
