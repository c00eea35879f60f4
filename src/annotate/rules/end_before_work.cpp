// The span misses the work that follows its END, so a slow function can be recorded as a fast one.
//
//   END();
//   return write(fd, data, size);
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

bool is_sizeable(const Function* function) {
  return function->is_annotated() || !size_of_function(*function).is_trivial();
}

bool calls_sizeable_function(const NameUses& calls) {
  return std::any_of(calls.uses.begin(), calls.uses.end(), [](const NameUse& use) {
    return use.is_call_by_name() &&
           std::any_of(use.symbol->functions.begin(), use.symbol->functions.end(), is_sizeable);
  });
}

// Whether it calls through a pointer, or calls a library for more than housekeeping.
bool calls_unknown_code(const BodyCheck& check, StatementIndex statement, const NameUses& calls) {
  for (const NameUse& use : calls.uses) {
    if (use.kind == NameUse::Kind::pointer_call) return true;
  }
  const Tokens& tokens = check.body.tokens;
  const Range range = check.body[statement].expression;
  for (TokenIndex call = first_call(tokens, range); call != no_index;
       call = first_call(tokens, {call + 1, range.last})) {
    const Symbol* symbol = check.project.symbols().find(tokens[call].text());
    const bool is_defined = symbol != nullptr && !symbol->functions.empty();
    if (!is_defined && !is_housekeeping(tokens[call].text())) return true;
  }
  return false;
}

// The more time a statement is likely to take, the worse it is that the span misses it.
Severity severity_of(const BodyCheck& check, StatementIndex statement) {
  const NameUses calls = check.calls_of(statement);
  const Traits traits = check.project.graph().traits(calls, check.outer.file);
  if ((traits & (any_io | communicates | waits)) != 0) return Severity::error;
  if (calls_sizeable_function(calls)) {
    return check.body[statement].kind == Stmt::return_ ? Severity::error : Severity::warning;
  }
  if (check.body[statement].is_loop() || calls_unknown_code(check, statement, calls)) {
    return Severity::warning;
  }
  return Severity::note;
}

bool does_work(const Variant& body, StatementIndex at) {
  if (body[at].kind == Stmt::annotation || body[at].effect.never_continues) return false;
  return body[at].is_loop() || first_call(body.tokens, body[at].expression) != no_index;
}

// The span's states on the paths that have not yet run FINI. No span could cover what follows that.
std::vector<States> states_before_fini(const BodyCheck& check) {
  const auto leave = [&](StatementIndex at, States states) -> States {
    if (check.project.tracer_phases().after_statement(check.body, at) == phase_after) return 0;
    const AnnotationCall* annotation = check.body.annotation_at(at);
    if (annotation == nullptr || !annotation->region.empty() || states == 0) return states;
    if (annotation->kind == AnnotationKind::fini) return 0;
    return annotation->closes() ? States{span_closed} : states;
  };
  return check.flow.propagate(outer_block, span_open, leave);
}

void check_end_before_work(BodyCheck& check) {
  const AnnotatedSpan* span = check.own_span();
  if (span == nullptr) return;
  const Variant& body = check.body;
  // Most functions never need this, so it is computed on first use.
  std::vector<States> before_fini;
  // In one stretch of code after an END, a violation has to be worse than the one before it.
  bool has_reported = false;
  Severity worst_reported = Severity::note;
  for (StatementIndex at = 0; at < body.size(); ++at) {
    if (!span->can_be(at, span_closed)) {
      has_reported = false;
      continue;
    }
    if (!does_work(body, at)) continue;
    if (before_fini.empty()) before_fini = states_before_fini(check);
    if ((before_fini[at] & span_closed) == 0) continue;
    if ((check.traits_of(at) & (stops_mpi | stops_tracer)) != 0) continue;

    const Severity severity = severity_of(check, at);
    const bool is_return = body[at].kind == Stmt::return_;
    if (has_reported && severity <= worst_reported) continue;
    if (is_return && severity == Severity::note) continue;
    has_reported = true;
    worst_reported = severity;
    if (is_return) {
      check.report_as(severity, at,
                      "the returned expression makes a call after END, outside the span",
                      "keep the result in a variable, then END, then return it");
    } else {
      check.report_as(severity, at, "this can run after END, outside the span",
                      "move END after it");
    }
  }
}

}  // namespace

extern const Rule end_before_work{DiagnosticId::end_before_work,
                                  "The span covers all of the function's work",
                                  check_end_before_work, nullptr, Repair::place_ends_afresh};

}  // namespace dft::annotate::rules
