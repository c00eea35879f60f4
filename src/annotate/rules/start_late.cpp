// The span misses the work that comes before its START.
//
//   int fd = open(path, O_RDONLY);
//   START();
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

// Whether it registers an exit handler, or calls a helper that release 0.1.0 wrote.
bool sets_tracing_up(const NameUses& calls) {
  return std::any_of(calls.uses.begin(), calls.uses.end(), [](const NameUse& use) {
    return use.kind == NameUse::Kind::exit_handler ||
           (use.symbol != nullptr && starts_with(use.symbol->name, helper_prefix));
  });
}

bool calls_loops_or_returns(const Variant& body, StatementIndex at) {
  if (body[at].kind == Stmt::return_ || body[at].is_loop()) return true;
  return body[at].kind != Stmt::annotation &&
         first_call(body.tokens, body[at].expression) != no_index;
}

// The first statement before START that the span should cover, or no_index.
StatementIndex first_missed_work(const BodyCheck& check, const AnnotatedSpan& span) {
  StatementIndex work = no_index;
  for (StatementIndex at = 1; at < span.start->statement; ++at) {
    const NameUses calls = check.calls_of(at);
    const Traits traits = check.project.graph().traits(calls, check.outer.file);
    // START has to follow INIT, and with it whatever precedes INIT.
    if ((traits & starts_tracer) != 0) {
      work = no_index;
      continue;
    }
    if (work != no_index || !calls_loops_or_returns(check.body, at) || sets_tracing_up(calls)) {
      continue;
    }
    const bool transfers = (traits & (any_io | communicates)) != 0;
    if (transfers || !declares_tagged_string(check, span, at)) work = at;
  }
  return work;
}

void check_start_late(BodyCheck& check) {
  const AnnotatedSpan* span = check.own_span();
  if (span == nullptr) return;
  // Any object that main makes before its START may be the one that runs INIT.
  if (check.outer.facts.constructs_tracer && check.function.is_main()) return;
  const StatementIndex work = first_missed_work(check, *span);
  if (work == no_index) return;
  check.report(
      span->start->statement,
      fmt::format("START comes after line {}, which the span misses", check.line_of(work)));
}

}  // namespace

extern const Rule start_late{DiagnosticId::start_late, "No work comes before START",
                             check_start_late};

}  // namespace dft::annotate::rules
