#include "annotate/model/spoiling.h"
#include "annotate/model/values.h"
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// Whether the span can outlast the block that declares a local.
bool outlives(const BodyCheck& check, const Span& span, const Local& local, const std::vector<States>& tagged) {
  const Variant& body = check.body;
  if (local.statement == no_index || local.is_static || span.start == nullptr) return false;
  if (span.closes_itself) return local.statement > span.start->statement;
  const Index block = body[local.statement].is_loop() ? local.statement : body[local.statement].parent;
  return std::any_of(span.marks.begin(), span.marks.end(), [&](const Mark* mark) {
    return mark->kind == MarkKind::end && tagged[mark->statement] != 0 && !is_inside(body, mark->statement, block);
  });
}

bool calls_c_str(const Tokens& tokens, Range value) {
  return value.size() > 4 && tokens.is_call(value.last - 3) &&
         is_one_of(tokens[value.last - 3].text(), {"c_str", "data"});
}

// What a local pointer stands for, if it is set once, to a string's characters or to another variable.
Range behind_pointer(const Variant& body, Index tag, Range value) {
  const Tokens& tokens = body.tokens;
  const auto local = value.size() == 1 ? find_local(body, tag, tokens[value.first].text()) : std::nullopt;
  if (!local || local->initialiser.empty()) return value;
  for (Index at = local->statement + 1; at < tag; ++at) {
    const Index use = find_path(tokens, body[at].expression, value);
    if (use != no_index && (tokens[use + 1].is(Tok::assign) || tokens[use - 1].is(Tok::ampersand))) return value;
  }
  return calls_c_str(tokens, local->initialiser) || local->initialiser.size() == 1 ? local->initialiser : value;
}

// In `file->name`, the text goes with `file` if it is part of that object.
Spoiling spoiling_of_holder(const BodyCheck& check, Index statement, Range value, bool is_c_str) {
  const Variant& body = check.body;
  if (value.size() < 3 || !body.tokens[value.last - 2].is(Tok::arrow)) return Spoiling::none;
  if (spoiling_by(check.project.symbols(), body, statement, {value.first, value.last - 2}, false) != Spoiling::freed)
    return Spoiling::none;
  const auto type = type_of(check.outer.file, body, statement, value);
  return type && (is_c_str ? type->indirections == 0 : type->is_array) ? Spoiling::freed : Spoiling::none;
}

void check_dangling_tag(BodyCheck& check, const Span& span, const Mark& mark, Range value) {
  const Variant& body = check.body;
  const auto report = [&](const std::string& what) {
    check.error(mark.statement, what + ", but DFTracer reads the text only when the span ends",
                "end the span before that, or tag a copy that is declared before START");
  };
  const bool is_c_str = calls_c_str(body.tokens, value);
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
  const bool owns_text =
      local && (is_c_str ? local->type.indirections == 0 && local->type.base != "string_view" : local->is_array);
  if (owns_text && outlives(check, span, *local, tagged))
    return report(fmt::format("'{}' goes out of scope first", name));
  for (Index at = 0; at < body.size(); ++at) {
    if (tagged[at] == 0 || body[at].kind == Stmt::mark) continue;
    Spoiling how = spoiling_by(check.project.symbols(), body, at, value, is_c_str);
    if (how == Spoiling::none) how = spoiling_of_holder(check, at, value, is_c_str);
    if (how == Spoiling::none) continue;
    return report(
        fmt::format("'{}' is {} on line {}", name, how == Spoiling::freed ? "freed" : "changed", check.line_of(at)));
  }
}

void check_tag_dangling(BodyCheck& check) {
  check.for_each_tag([&](const Span& span, const Mark& mark, Range value) {
    if (mark.kind == MarkKind::update_int || literal_text(check.body.tokens, value)) return;
    check_dangling_tag(check, span, mark, value);
    const Range origin = behind_pointer(check.body, mark.statement, value);
    if (origin.first != value.first) check_dangling_tag(check, span, mark, origin);
  });
}

}  // namespace

extern const Rule tag_dangling{"tag-dangling", "A tagged string lives, unchanged, until END", check_tag_dangling};

}  // namespace dft::annotate::rules
