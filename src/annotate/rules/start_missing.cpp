#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_start_missing(BodyCheck& check) {
  for (const Span& span : check.spans) {
    for (const Mark* mark : span.marks) {
      const bool in_scope =
          mark->opens() ||
          std::any_of(span.marks.begin(), span.marks.end(), [&](const Mark* start) {
            return start->opens() && start->statement < mark->statement &&
                   is_inside(check.body, mark->statement, check.body[start->statement].parent);
          });
      if (in_scope) continue;
      check.report(mark->statement,
                   fmt::format("{} has no START in scope here", check.describe(span)));
      break;
    }
  }
}

}  // namespace

extern const Rule start_missing{DiagnosticId::start_missing, "END and UPDATE have a START in scope",
                                check_start_missing, nullptr, Repair::needs_start_first};

}  // namespace dft::annotate::rules
