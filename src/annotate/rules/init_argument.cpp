// DFTracer reads the third argument of INIT through a pointer, so an integer there crashes the
// program.
//
//   INIT(NULL, NULL, rank);
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// `1`, `-1`, `getpid()` or an integer variable. A plain 0 is a null pointer.
bool is_integer(const BodyCheck& check, StatementIndex statement, Range value) {
  const Tokens& tokens = check.body.tokens;
  if (tokens[value.first].is("-")) ++value.first;
  const Token& first = tokens[value.first];
  if ((first.is(Tok::number) && !first.is("0")) || first.is("getpid")) return true;
  if (value.size() != 1) return false;
  const auto local = find_local(check.body, statement, first.text());
  return local && check.project.symbols().width_of(local->type) != Width::not_integer;
}

void check_init_argument(BodyCheck& check) {
  const Tokens& tokens = check.body.tokens;
  for (const AnnotationCall& annotation : check.body.annotations) {
    if (annotation.kind != AnnotationKind::init) continue;
    const StatementIndex at = annotation.statement;
    const std::vector<Range> arguments = tokens.split_at_commas(check.body[at].expression);
    if (arguments.size() == 3 && is_integer(check, at, without_casts(tokens, arguments.back()))) {
      check.report(at, "the third argument is an integer, but is read as a pointer");
    }
  }
}

}  // namespace

extern const Rule init_argument{DiagnosticId::init_argument,
                                "The third argument of INIT is a pointer", check_init_argument};

}  // namespace dft::annotate::rules
