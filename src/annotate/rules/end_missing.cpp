// With DFTracer's own header, releases before 2.1 lose a span that is still open when control
// leaves its function or block.
//
//   START();
//   if (fd < 0) return -1;
//   END();
#include "annotate/analysis/exit_points.h"
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// A function with a result that ends in a call relies on that call not returning.
bool can_reach_closing_brace(const BodyCheck& check) {
  const Variant& body = check.body;
  if (returns_void(check.function, body) || check.function.is_main()) return true;
  return std::none_of(body.statements.begin(), body.statements.end(),
                      [](const Statement& statement) {
                        return statement.kind == Stmt::return_ && !statement.expression.empty();
                      });
}

// A span closes by itself, so a return is excused where END could not stand between its work and
// the jump.
bool could_have_end(const BodyCheck& check, StatementIndex statement) {
  UseScanner scanner(check.project.symbols(), check.outer.file);
  return can_take_lines(check.project, exit_point_at(check.body, statement, scanner));
}

// Where END can be written: after a region's START, in its block.
std::vector<bool> scope_of(const BodyCheck& check, const AnnotatedSpan& span) {
  std::vector<bool> scope(check.flow.end() + 1, span.region.empty());
  for (const AnnotationCall* annotation : span.annotations) {
    if (!annotation->opens() || span.region.empty()) continue;
    const StatementIndex block = check.body[annotation->statement].parent;
    for (StatementIndex at = annotation->statement;
         at < check.body.size() && is_inside(check.body, at, block); ++at) {
      scope[at] = true;
    }
    if (block == outer_block) scope[check.flow.end()] = true;
  }
  return scope;
}

void report_open(const BodyCheck& check, const AnnotatedSpan& span, Offset offset,
                 std::string_view where) {
  check.outer.report(offset, fmt::format("{} can still be open {}", check.describe(span), where),
                     fmt::format("put {} before it", BodyCheck::end_macro(span)), &check.function);
}

bool is_return_that_needs_end(const BodyCheck& check, StatementIndex at) {
  const Variant& body = check.body;
  if (body[at].kind != Stmt::return_) return false;
  // After an unbraced END, the rule end-unbraced has said all.
  const StatementIndex previous = at - 1;
  const bool is_displaced = body.annotation_at(previous) != nullptr &&
                            displaces_return(body, previous, check.outer.file.text());
  return !is_displaced && could_have_end(check, at);
}

// Reports it if control goes from the statement out of the span's scope, or back to its START.
// `block` is that of the last START before the statement.
void check_successors(const BodyCheck& check, const AnnotatedSpan& span,
                      const std::vector<bool>& scope, StatementIndex block, StatementIndex at) {
  const Variant& body = check.body;
  const StatementIndex start = span.start->statement;
  const bool leaves =
      check.flow.any_successor(at, [&](StatementIndex next) { return !scope[next]; });
  const bool restarts =
      check.flow.any_successor(at, [&](StatementIndex next) { return next == start; });
  if (!leaves && !restarts) return;
  if (body[at].is_jump()) {
    report_open(check, span, body.begin_of(at), fmt::format("at this {}", first_word_of(body, at)));
  } else if (leaves) {
    const Offset closing_brace = body.end_of(block) - 1;
    report_open(check, span, closing_brace, "at the end of its block");
  } else {
    report_open(check, span, body.begin_of(start), "when this START runs again");
  }
}

void check_exit_points(const BodyCheck& check, const AnnotatedSpan& span) {
  const Variant& body = check.body;
  const std::vector<bool> scope = scope_of(check, span);
  StatementIndex block = outer_block;
  for (StatementIndex at = 0; at < body.size(); ++at) {
    const AnnotationCall* annotation = body.annotation_at(at);
    const bool is_own = annotation != nullptr && annotation->region == span.region;
    const bool opens = is_own && annotation->opens();
    const bool closes = is_own && annotation->closes();
    if (opens) block = body[at].parent;
    const bool may_be_open = opens || span.can_be(at, span_open);
    if (!scope[at] || !may_be_open || closes) continue;
    if (is_return_that_needs_end(check, at)) {
      report_open(check, span, body.begin_of(at), "at this return");
    }
    check_successors(check, span, scope, block, at);
  }
  const StatementIndex end = check.flow.end();
  if (scope[end] && span.can_be(end, span_open) && can_reach_closing_brace(check)) {
    report_open(check, span, check.function.close_brace, "at the closing brace");
  }
}

void check_end_missing(BodyCheck& check) {
  for (const AnnotatedSpan& span : check.spans) {
    if (span.needs_end() && !check.may_end_at_fini(span)) check_exit_points(check, span);
  }
}

}  // namespace

extern const Rule end_missing{DiagnosticId::end_missing, "END runs on every way out",
                              check_end_missing};

}  // namespace dft::annotate::rules
