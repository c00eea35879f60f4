#include "annotate/analysis/exit_points.h"
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// A function with a result that ends in a call relies on that call not returning.
bool falls_off_legitimately(const BodyCheck& check) {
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
         at < check.body.size() && is_inside(check.body, at, block); ++at)
      scope[at] = true;
    if (block == 0) scope.back() = true;
  }
  return scope;
}

void check_exit_points(const BodyCheck& check, const AnnotatedSpan& span) {
  const Variant& body = check.body;
  const auto report = [&](Offset offset, std::string_view where) {
    check.outer.report(offset, fmt::format("{} can still be open {}", check.describe(span), where),
                       fmt::format("put {} before it", BodyCheck::end_macro(span)),
                       &check.function);
  };
  const std::vector<bool> scope = scope_of(check, span);
  StatementIndex block = 0;
  for (StatementIndex at = 0; at < body.size(); ++at) {
    const AnnotationCall* annotation = body.annotation_at(at);
    const bool is_own = annotation != nullptr && annotation->region == span.region;
    const bool opens = is_own && annotation->opens();
    if (opens) block = body[at].parent;
    if (!scope[at] || !(opens || span.can_be(at, span_open))) continue;
    // After an unbraced END, end-unbraced has said all.
    const bool is_displaced = body.annotation_at(at - 1) != nullptr &&
                              displaces_return(body, at - 1, check.outer.file.text());
    if (body[at].kind == Stmt::return_ && !is_displaced && could_have_end(check, at))
      report(body.begin_of(at), "at this return");
    if (is_own && annotation->closes()) continue;
    const bool leaves =
        check.flow.any_successor(at, [&](StatementIndex next) { return !scope[next]; });
    const bool restarts = check.flow.any_successor(
        at, [&](StatementIndex next) { return next == span.start->statement; });
    if (!leaves && !restarts) continue;
    if (body[at].is_jump()) {
      report(body.begin_of(at),
             fmt::format("at this {}", body.tokens[body[at].tokens.first].text()));
    } else if (leaves) {
      report(body.end_of(block) - 1, "at the end of its block");
    } else {
      report(body.begin_of(span.start->statement), "when this START runs again");
    }
  }
  if (scope.back() && span.can_be(check.flow.end(), span_open) && falls_off_legitimately(check))
    report(check.function.close_brace, "at the closing brace");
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
