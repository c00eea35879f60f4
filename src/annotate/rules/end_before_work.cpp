#include "annotate/rules/rule.h"
#include "annotate/syntax/expressions.h"

namespace dft::annotate::rules {
namespace {

void check_end_before_work(BodyCheck& check) {
  const Span* span = check.own_span();
  if (span == nullptr) return;
  const Variant& body = check.body;
  // What follows FINI cannot be in a span.
  const std::vector<States> before_fini = check.flow.propagate(0, 1, [&](Index at, States states) -> States {
    return body.mark_at(at) != nullptr && body.mark_at(at)->kind == MarkKind::fini ? 0 : states;
  });
  Index reported_until = 0;
  for (Index at = 0; at < body.size(); ++at) {
    if (!span->can_be(at, span_closed) || before_fini[at] == 0 || body[at].kind == Stmt::mark) continue;
    const Index call = first_call(body.tokens, body[at].expression);
    if ((call == no_index && !body[at].is_loop()) || body[at].effect.never_continues || at < reported_until) continue;
    const Calls calls = check.calls_of(at);
    const Traits traits = check.project.graph().traits(calls, check.outer.file);
    if ((traits & (stops_mpi | stops_tracer)) != 0) continue;
    const bool is_work = !calls.uses.empty() || (traits & (any_io | communicates)) != 0;
    if (body[at].kind == Stmt::return_) {
      const bool is_plain_macro = !is_work && looks_like_macro(body.tokens[call].text());
      if (is_plain_macro) continue;
      check.error(at, "the returned expression makes a call after END, outside the span",
                  "keep the result in a variable, then END, then return it");
      continue;
    }
    check.report(is_work ? Severity::error : Severity::warning, at, "this can run after END, outside the span",
                 "move END after it");
    for (reported_until = at; reported_until < body.size() && span->can_be(reported_until, span_closed);)
      ++reported_until;
  }
}

}  // namespace

extern const Rule end_before_work{"end-before-work", "The span covers all of the function's work",
                                  check_end_before_work};

}  // namespace dft::annotate::rules
