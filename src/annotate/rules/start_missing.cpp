// An END or a tag uses the variable that START declares, and does not compile without it.
//
//   void save(void) {
//     write(fd, data, size);
//     END();
//   }
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

bool has_start_in_scope(const Variant& body, const AnnotatedSpan& span, StatementIndex statement) {
  return std::any_of(span.annotations.begin(), span.annotations.end(), [&](auto* start) {
    return start->opens() && start->statement < statement &&
           is_inside(body, statement, body[start->statement].parent);
  });
}

void check_start_missing(BodyCheck& check) {
  for (const AnnotatedSpan& span : check.spans) {
    for (const AnnotationCall* annotation : span.annotations) {
      const StatementIndex at = annotation->statement;
      if (annotation->opens() || has_start_in_scope(check.body, span, at)) continue;
      check.report(at, fmt::format("{} has no START in scope here", check.describe(span)));
      break;
    }
  }
}

}  // namespace

extern const Rule start_missing{DiagnosticId::start_missing, "END and UPDATE have a START in scope",
                                check_start_missing, nullptr, Repair::needs_start_first};

}  // namespace dft::annotate::rules
