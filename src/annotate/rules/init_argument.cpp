#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_init_argument(BodyCheck& check) {
  const Tokens& tokens = check.body.tokens;
  for (const AnnotationCall& annotation : check.body.annotations) {
    if (annotation.kind != AnnotationKind::init) continue;
    const std::vector<Range> arguments =
        tokens.split_at_commas(check.body[annotation.statement].expression);
    if (arguments.size() != 3) continue;
    Range id = without_casts(tokens, arguments[2]);
    if (tokens[id.first].is("-")) ++id.first;
    const Token& first = tokens[id.first];
    const auto local =
        id.size() == 1 ? find_local(check.body, annotation.statement, first.text()) : std::nullopt;
    const bool is_integer =
        (first.is(Tok::number) && !first.is("0")) || first.is("getpid") ||
        (local && check.project.symbols().width_of(local->type) != Width::not_integer);
    if (is_integer)
      check.report(annotation.statement,
                   "the third argument is an integer, but is read as a pointer");
  }
}

}  // namespace

extern const Rule init_argument{DiagnosticId::init_argument,
                                "The third argument of INIT is a pointer", check_init_argument};

}  // namespace dft::annotate::rules
