#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_end_unbraced(BodyCheck& check) {
  const Variant& body = check.body;
  for (const AnnotationCall& annotation : body.annotations) {
    const StatementIndex at = annotation.statement;
    if ((annotation.kind != AnnotationKind::end && annotation.kind != AnnotationKind::fini) ||
        !body.is_unbraced(at))
      continue;
    const Token& before = body.tokens[body[at].tokens.first - 1];
    const std::string_view keyword =
        before.is(Tok::kw_else) ? "else" : body.tokens[body[body[at].parent].tokens.first].text();
    const std::string_view name = annotation.kind == AnnotationKind::end ? "END" : "FINI";
    if (displaces_return(body, at, check.outer.file.text())) {
      check.report(at,
                   fmt::format("{} is the whole body of this '{}', so the return below always runs",
                               name, keyword),
                   fmt::format("put braces around {} and the return", name));
    } else if (annotation.kind == AnnotationKind::end && !annotation.is_cpp()) {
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
