// The time of a span without a comp tag belongs to no category in the report.
//
//   START();
//   write(fd, data, size);
//   END();
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_comp_missing(BodyCheck& check) {
  const AnnotatedSpan* span = check.own_span();
  if (span == nullptr || comp_tag(check.body, *span) != nullptr) return;
  check.report(span->start->statement, fmt::format("{} has no comp tag", check.describe(*span)));
}

}  // namespace

extern const Rule comp_missing{DiagnosticId::comp_missing, "Each annotated function has a comp tag",
                               check_comp_missing};

}  // namespace dft::annotate::rules
