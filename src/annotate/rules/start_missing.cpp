#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_start_missing(BodyCheck& check) {
  for (const AnnotatedSpan& span : check.spans) {
    for (const AnnotationCall* annotation : span.annotations) {
      const bool in_scope = annotation->opens() ||
                            std::any_of(span.annotations.begin(), span.annotations.end(),
                                        [&](const AnnotationCall* start) {
                                          return start->opens() &&
                                                 start->statement < annotation->statement &&
                                                 is_inside(check.body, annotation->statement,
                                                           check.body[start->statement].parent);
                                        });
      if (in_scope) continue;
      check.report(annotation->statement,
                   fmt::format("{} has no START in scope here", check.describe(span)));
      break;
    }
  }
}

}  // namespace

extern const Rule start_missing{DiagnosticId::start_missing, "END and UPDATE have a START in scope",
                                check_start_missing, nullptr, Repair::needs_start_first};

}  // namespace dft::annotate::rules
