#include "annotate/analysis/workload.h"
#include "annotate/rules/rule.h"
#include "annotate/syntax/expressions.h"

namespace dft::annotate::rules {
namespace {

bool is_housekeeping(std::string_view name) {
  return looks_like_macro(name) || starts_with(name, "str") || ends_with(name, "printf") ||
         is_one_of(name, {"free", "perror", "puts", "fputs", "putchar", "fflush", "assert", "abs",
                          "min", "max", "move"});
}

// An error for I/O, messages, waiting and sizeable functions; a warning for unknown libraries; a
// note for the rest.
Severity weight_of(const BodyCheck& check, StatementIndex statement) {
  const CallGraph& graph = check.project.graph();
  const NameUses calls = check.calls_of(statement);
  if ((graph.traits(calls, check.outer.file) & (any_io | communicates | waits)) != 0)
    return Severity::error;
  Severity weight = check.body[statement].is_loop() ? Severity::warning : Severity::note;
  const auto is_sizeable = [](const Function* callee) {
    return callee->is_annotated() || !size_of_function(*callee).is_trivial();
  };
  for (const NameUse& use : calls.uses) {
    if (use.kind == NameUse::Kind::pointer_call) weight = Severity::warning;
    if (use.kind > NameUse::Kind::method_call) continue;
    if (std::none_of(use.symbol->functions.begin(), use.symbol->functions.end(), is_sizeable))
      continue;
    if (check.body[statement].kind == Stmt::return_) return Severity::error;
    weight = Severity::warning;
  }
  const Tokens& tokens = check.body.tokens;
  const Range range = check.body[statement].expression;
  for (TokenIndex call = first_call(tokens, range); call != no_index;
       call = first_call(tokens, {call + 1, range.last})) {
    const Symbol* symbol = check.project.symbols().find(tokens[call].text());
    if ((symbol == nullptr || symbol->functions.empty()) && !is_housekeeping(tokens[call].text()))
      weight = Severity::warning;
  }
  return weight;
}

void check_end_before_work(BodyCheck& check) {
  const AnnotatedSpan* span = check.own_span();
  if (span == nullptr) return;
  const Variant& body = check.body;
  std::vector<States> before_fini;
  int least_to_report = 0;  // above what has been reported in this stretch of code after an END
  for (StatementIndex at = 0; at < body.size(); ++at) {
    if (!span->can_be(at, span_closed)) least_to_report = 0;
    if (!span->can_be(at, span_closed) || body[at].kind == Stmt::annotation ||
        body[at].effect.never_continues)
      continue;
    const TokenIndex call = first_call(body.tokens, body[at].expression);
    if (call == no_index && !body[at].is_loop()) continue;
    if (before_fini.empty()) {
      before_fini =
          check.flow.propagate(0, span_open, [&](StatementIndex each, States states) -> States {
            if (check.project.tracer_phases().after_statement(body, each) == phase_after) return 0;
            const AnnotationCall* annotation = body.annotation_at(each);
            if (annotation == nullptr || !annotation->region.empty() || states == 0) return states;
            if (annotation->kind == AnnotationKind::fini) return 0;
            return annotation->closes() ? States{span_closed} : states;
          });
    }
    const Traits traits = check.project.graph().traits(check.calls_of(at), check.outer.file);
    if ((before_fini[at] & span_closed) == 0 || (traits & (stops_mpi | stops_tracer)) != 0)
      continue;
    const Severity weight = weight_of(check, at);
    const bool is_return = body[at].kind == Stmt::return_;
    if (static_cast<int>(weight) < least_to_report || (is_return && weight == Severity::note))
      continue;
    least_to_report = static_cast<int>(weight) + 1;
    check.report_as(weight, at,
                    is_return ? "the returned expression makes a call after END, outside the span"
                              : "this can run after END, outside the span",
                    is_return ? "keep the result in a variable, then END, then return it"
                              : "move END after it");
  }
}

}  // namespace

extern const Rule end_before_work{DiagnosticId::end_before_work,
                                  "The span covers all of the function's work",
                                  check_end_before_work, nullptr, Repair::place_ends_afresh};

}  // namespace dft::annotate::rules
