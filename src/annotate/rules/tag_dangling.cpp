#include "annotate/model/spoiling.h"
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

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
                "end the span before that, or tag a copy that is declared before START");
  };
  const bool is_c_str = value.size() > 4 && body.tokens[value.last - 3].is("c_str");
  if (is_c_str) value.last -= 4;
  if (is_c_str && body.tokens[value.last - 1].is(Tok::close_paren)) {
    const Token& maker = body.tokens[body.tokens.partner(value.last - 1) - 1];
    const bool is_certain =
        !maker.is(Tok::name) || is_one_of(maker.text(), {"string", "str", "to_string", "substr", "format"});
    return check.report(
        is_certain ? Severity::error : Severity::warning, mark.statement,
        fmt::format("this {} a temporary string, which dies before the span ends", is_certain ? "is" : "can be"),
        "tag a copy that is declared before START");
  }
  if (!is_access_path(body.tokens, value)) return;
  const std::string name = body.tokens.spell(value);
  const std::vector<States> tagged = check.flow.propagate(mark.statement, 1, [&](Index at, States states) -> States {
    const Mark* other = body.mark_at(at);
    return other != nullptr && other->kind == MarkKind::end && other->region == span.region ? 0 : states;
  });
  const auto local = find_local(body, mark.statement, name);
  const bool owns_text = local && (is_c_str ? local->type.indirections == 0 : local->is_array);
  if (owns_text && outlives(check, span, *local, tagged))
    return report(fmt::format("'{}' goes out of scope first", name));
  for (Index at = 0; at < body.size(); ++at) {
    if (tagged[at] == 0 || body[at].kind == Stmt::mark) continue;
    const Spoiling how = spoiling_by(check.project.symbols(), body, at, value, is_c_str);
    if (how == Spoiling::none) continue;
    return report(
        fmt::format("'{}' is {} on line {}", name, how == Spoiling::freed ? "freed" : "changed", check.line_of(at)));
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
