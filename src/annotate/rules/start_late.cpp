#include "annotate/rules/rule.h"
#include "annotate/syntax/expressions.h"

namespace dft::annotate::rules {
namespace {

// With DFTracer's own header, a tagged string has to outlive the span, so it is made first.
bool declares_tagged_string(const BodyCheck& check, const AnnotatedSpan& span,
                            StatementIndex statement) {
  return std::any_of(
      span.annotations.begin(), span.annotations.end(), [&](const AnnotationCall* annotation) {
        if (!annotation->updates() || annotation->kind == AnnotationKind::update_int) return false;
        const auto local = find_local(check.body, annotation->statement,
                                      check.body.tokens[annotation->value.first].text());
        return local && local->statement == statement &&
               check.project.symbols().width_of(local->type) == Width::not_integer;
      });
}

void check_start_late(BodyCheck& check) {
  const AnnotatedSpan* span = check.own_span();
  if (span == nullptr || (check.outer.facts.constructs_tracer && check.function.is_main())) return;
  const Variant& body = check.body;
  StatementIndex work = no_index;
  for (StatementIndex at = 1; at < span->start->statement; ++at) {
    const bool is_annotation = body[at].kind == Stmt::annotation;
    const bool works = body[at].kind == Stmt::return_ || body[at].is_loop() ||
                       (!is_annotation && first_call(body.tokens, body[at].expression) != no_index);
    const NameUses calls = check.calls_of(at);
    const bool sets_up = std::any_of(calls.uses.begin(), calls.uses.end(), [](const NameUse& use) {
      return use.kind == NameUse::Kind::exit_handler ||
             (use.symbol != nullptr && starts_with(use.symbol->name, helper_prefix));
    });
    // START has to follow INIT, and with it whatever precedes INIT.
    const Traits traits = check.project.graph().traits(calls, check.outer.file);
    if ((traits & starts_tracer) != 0) {
      work = no_index;
    } else if (works && !sets_up && work == no_index) {
      if ((traits & (any_io | communicates)) != 0 || !declares_tagged_string(check, *span, at))
        work = at;
    }
  }
  if (work == no_index) return;
  check.report(
      span->start->statement,
      fmt::format("START comes after line {}, which the span misses", check.line_of(work)));
}

}  // namespace

extern const Rule start_late{DiagnosticId::start_late, "No work comes before START",
                             check_start_late};

}  // namespace dft::annotate::rules
