// A tag that is set after END is lost.
//
//   END();
//   UPDATE_INT("bytes", written);
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_update_after_end(BodyCheck& check) {
  check.for_each_tag([&](const AnnotatedSpan& span, const AnnotationCall& annotation, Range) {
    if (!span.can_be(annotation.statement, span_closed)) return;
    check.report(annotation.statement,
                 fmt::format("{} can already be closed at this UPDATE", check.describe(span)));
  });
}

}  // namespace

extern const Rule update_after_end{DiagnosticId::update_after_end, "No tag is set after END",
                                   check_update_after_end, nullptr, Repair::place_ends_afresh};

}  // namespace dft::annotate::rules
