#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// How a statement spoils the text that `name` points to; empty if it does not.
std::string_view spoiling_by(const BodyCheck& check, Index statement, std::string_view name) {
  const Tokens& tokens = check.body.tokens;
  const Range range = check.body[statement].expression;
  for (Index at = tokens.find(range, name); at != no_index; at = tokens.find({at + 1, range.last}, name)) {
    if (tokens[at - 1].selects_member()) continue;
    if (tokens[at - 1].is("delete") || tokens[at - 3].is("delete")) return "freed";
    const bool stores = tokens[at + 1].is(Tok::open_bracket)
                            ? tokens[tokens.after(at + 1)].is(Tok::assign)
                            : at == range.first + 1 && tokens[at - 1].is(Tok::star) && tokens[at + 1].is(Tok::assign);
    if (stores) return "changed";
    const Index open = tokens[at - 1].is(Tok::close_paren) ? tokens.partner(at - 1) - 1 : at - 1;
    const Symbol* callee = tokens.is_call(open - 1) ? check.project.symbols().find(tokens[open - 1].text()) : nullptr;
    if (callee != nullptr && (callee->traits & releases_argument) != 0) return "freed";
    if (callee != nullptr && (callee->traits & writes_first_argument) != 0) return "changed";
  }
  return {};
}

// Whether the span can outlast the block that declares a local.
bool outlives(const BodyCheck& check, const Span& span, const Local& local, const std::vector<States>& tagged) {
  const Variant& body = check.body;
  if (local.statement == no_index || local.is_static || span.start == nullptr) return false;
  if (span.closes_itself) return local.statement > span.start->statement;
  const Index block = body[local.statement].parent;
  return std::any_of(span.marks.begin(), span.marks.end(), [&](const Mark* mark) {
    return mark->kind == MarkKind::end && tagged[mark->statement] != 0 && !is_inside(body, mark->statement, block);
  });
}

void check_dangling_tag(BodyCheck& check, const Span& span, const Mark& mark, Range value) {
  const Variant& body = check.body;
  const auto report = [&](const std::string& what) {
    check.error(mark.statement, what + ", but DFTracer reads the text only when the span ends",
                "tag a copy that is declared before START");
  };
  const bool is_c_str = value.size() > 4 && body.tokens[value.last - 3].is("c_str");
  if (is_c_str && body.tokens[value.last - 5].is(Tok::close_paren)) {
    return check.warning(mark.statement, "this can be a temporary string, which dies before the span ends",
                         "tag a copy that is declared before START");
  }
  if (!body.tokens[value.first].is(Tok::name) || value.size() != (is_c_str ? 5 : 1)) return;
  const std::string_view name = body.tokens[value.first].text();
  const std::vector<States> tagged = check.flow.propagate(mark.statement, 1, [&](Index at, States states) -> States {
    const Mark* other = body.mark_at(at);
    return other != nullptr && other->kind == MarkKind::end && other->region == span.region ? 0 : states;
  });
  const auto local = find_local(body, mark.statement, name);
  const bool owns_text = local && (is_c_str ? local->type.indirections == 0 : local->is_array);
  if (owns_text && outlives(check, span, *local, tagged))
    return report(fmt::format("'{}' goes out of scope first", name));
  for (Index at = 0; at < body.size(); ++at) {
    const std::string_view how = tagged[at] != 0 && body[at].kind != Stmt::mark ? spoiling_by(check, at, name) : "";
    if (!how.empty()) return report(fmt::format("'{}' is {} on line {}", name, how, check.line_of(at)));
  }
}

void check_tag_dangling(BodyCheck& check) {
  check.for_each_tag([&](const Span& span, const Mark& mark, Range value) {
    if (mark.kind != MarkKind::update_int) check_dangling_tag(check, span, mark, value);
  });
}

}  // namespace

extern const Rule tag_dangling{"tag-dangling", "A tagged string lives, unchanged, until END", check_tag_dangling};

}  // namespace dft::annotate::rules
