// A second START in the scope of the first declares the span's variable again, which does not
// compile.
//
//   START();
//   ...
//   START();
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_start_doubled(BodyCheck& check) {
  for (const AnnotatedSpan& span : check.spans) {
    const AnnotationCall* previous = nullptr;
    for (const AnnotationCall* annotation : span.annotations) {
      if (!annotation->opens()) continue;
      // Separate blocks may reuse a region's name.
      if (previous != nullptr &&
          is_inside(check.body, annotation->statement, check.body[previous->statement].parent)) {
        check.report(annotation->statement,
                     fmt::format("{} already has a START, on line {}", check.describe(span),
                                 check.line_of(previous->statement)));
      }
      previous = annotation;
    }
  }
}

}  // namespace

extern const Rule start_doubled{DiagnosticId::start_doubled, "A span has one START",
                                check_start_doubled, nullptr, Repair::needs_start_first};

}  // namespace dft::annotate::rules
