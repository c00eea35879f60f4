// An END that is put before an unbraced return pushes it out of the `if`. The return then always
// runs, and no compiler warns.
//
//   if (fd < 0)
//     END();
//     return -1;
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_end_unbraced(BodyCheck& check) {
  const Variant& body = check.body;
  for (const AnnotationCall& annotation : body.annotations) {
    const StatementIndex at = annotation.statement;
    const bool is_end = annotation.kind == AnnotationKind::end;
    if (!is_end && annotation.kind != AnnotationKind::fini) continue;
    if (!body.is_unbraced(at)) continue;
    const std::string_view keyword =
        follows_else(body, at) ? "else" : first_word_of(body, body[at].parent);
    const std::string_view name = is_end ? "END" : "FINI";
    if (displaces_return(body, at, check.outer.file.text())) {
      check.report(at,
                   fmt::format("{} is the whole body of this '{}', so the return below always runs",
                               name, keyword),
                   fmt::format("put braces around {} and the return", name));
    } else if (is_end && !annotation.is_cpp()) {
      check.report_as(
          Severity::warning, at,
          fmt::format(
              "END is two statements in DFTracer's own header, and this '{}' governs only one",
              keyword),
          fmt::format("put braces around it, and around all else that the '{}' is to govern",
                      keyword));
    }
  }
}

}  // namespace

extern const Rule end_unbraced{DiagnosticId::end_unbraced,
                               "END is not the whole body of an if, else or loop",
                               check_end_unbraced, nullptr, Repair::place_ends_afresh};

}  // namespace dft::annotate::rules
