#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

constexpr const char* fini_help = "put DFTRACER_C_FINI(); before it, or register FINI with atexit";

// `if (tracing) INIT; ... if (tracing) FINI;`
bool shares_condition_with_init(const Variant& body) {
  std::string init_condition;
  return std::any_of(body.marks.begin(), body.marks.end(), [&](const Mark& mark) {
    Index branch = body[mark.statement].parent;
    if (branch != 0 && body[branch].kind == Stmt::block) branch = body[branch].parent;
    if (body[branch].kind != Stmt::branch) return false;
    const std::string condition = body.tokens.spell(body[branch].expression);
    if (mark.kind == MarkKind::init) init_condition = condition;
    return mark.kind == MarkKind::fini && condition == init_condition;
  });
}

// Ways out of a function that holds INIT, and that is main() or holds a FINI too.
void check_fini_missing(BodyCheck& check) {
  const Function& function = check.function;
  const Variant& body = check.body;
  if (!function.has_mark(MarkKind::init) || shares_condition_with_init(body)) return;
  const Phases& tracer = check.project.tracer_phases();
  const bool at_exit = check.project.hazards().registers_fini(function);
  const bool must_close = !at_exit && (function.is_main() || function.has_mark(MarkKind::fini));
  const bool has_child = (check.project.graph().traits(function.node) & (forks | shares_stack)) != 0;
  for (Index at = 0; at < body.size(); ++at) {
    if ((tracer.after_statement(body, at) & phase_within) == 0) continue;
    const bool ends_program =
        body[at].effect.never_continues && !at_exit &&
        (check.project.graph().traits(check.calls_of(at), check.outer.file) & (exits | stops_tracer)) == exits;
    const Traits call = check.project.symbols().traits_of_sole_call(body, at);
    if (must_close && (body[at].kind == Stmt::return_ || body[at].effect.may_return)) {
      check.error(at, "this can return without FINI, and the trace is then cut or empty", fini_help);
    } else if (ends_program) {
      check.error(at, "this can exit without FINI, and the trace is then cut or empty", fini_help);
    } else if (!has_child && (call & exits_abruptly) != 0) {
      check.warning(at, "this ends the program without FINI", "put DFTRACER_C_FINI(); before it");
    }
  }
  if (must_close && tracer.on_entry(function) != 0 &&
      (tracer.at_statement(function, body, check.flow.end()) & phase_within) != 0) {
    check.error(check.flow.end(), "the function can end without FINI, and the trace is then cut or empty", fini_help);
  }
}

// Programs whose INIT is in another function.
void check_fini_missing_in_file(FileCheck& check) {
  for (const Function& function : check.file.functions) {
    const Traits traits = check.project.graph().traits(function.node);
    if (!function.is_main() || (traits & starts_tracer) == 0 || check.project.hazards().registers_fini(function))
      continue;
    const States returns = check.project.tracer_phases().on_return(function, phase_before);
    const bool is_open = returns == 0 ? (traits & stops_tracer) == 0
                                      : !function.has_mark(MarkKind::init) && (returns & ~phase_before) == phase_within;
    if (!is_open) continue;
    check.report(Severity::error, function.name_offset, "this program calls INIT, but ends without FINI",
                 "put DFTRACER_C_FINI(); before MPI_Finalize, or on every way out", &function);
  }
}

}  // namespace

extern const Rule fini_missing{"fini-missing", "FINI runs on every way out of a program", check_fini_missing,
                               check_fini_missing_in_file};

}  // namespace dft::annotate::rules
