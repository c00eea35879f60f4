#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// A function with a result that ends in a call relies on that call not returning.
bool falls_off_legitimately(const BodyCheck& check) {
  const Variant& body = check.body;
  if (returns_void(check.function, body) || check.function.is_main()) return true;
  return std::none_of(body.statements.begin(), body.statements.end(), [](const Statement& statement) {
    return statement.kind == Stmt::return_ && !statement.expression.empty();
  });
}

bool throws_out(const Body& body, Index statement) {
  if (!body[statement].effect.never_continues || !body.tokens[body[statement].tokens.first].is("throw")) return false;
  for (Index at = statement; body[at].parent != no_index; at = body[at].parent) {
    if (body[body[at].parent].kind == Stmt::try_block && body[body[at].parent].child == at) return false;
  }
  return true;
}

void check_end_missing(BodyCheck& check) {
  for (const Span& span : check.spans) {
    if (!span.needs_end()) continue;
    const auto report = [&](Index node, std::string_view where) {
      check.error(node, fmt::format("{} can still be open {}", check.describe(span), where),
                  fmt::format("put {} before it", BodyCheck::end_macro(span)));
    };
    for (Index at = 0; at < check.body.size(); ++at) {
      if (!span.can_be(at, span_open)) continue;
      // After an unbraced END, end-unbraced has said all.
      const Index previous = at - 1;
      const bool is_displaced =
          check.body.mark_at(previous) != nullptr && displaces_return(check.body, previous, check.outer.file.text);
      if (check.body[at].kind == Stmt::return_ && !is_displaced) report(at, "at this return");
      if (throws_out(check.body, at)) report(at, "at this throw");
      if (at == span.start->statement) report(at, "when this START runs again");
    }
    if (span.can_be(check.flow.end(), span_open) && falls_off_legitimately(check)) {
      report(check.flow.end(), "at the closing brace");
    }
  }
}

}  // namespace

extern const Rule end_missing{"end-missing", "END runs on every way out", check_end_missing};

}  // namespace dft::annotate::rules
