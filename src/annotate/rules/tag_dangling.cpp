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

// A call that gives a reference makes no temporary.
bool gives_reference(const Symbols& symbols, std::string_view callee) {
  if (is_one_of(callee, {"at", "front", "back", "native"})) return true;
  const Symbol* symbol = symbols.find(callee);
  return symbol != nullptr && !symbol->functions.empty() &&
         std::all_of(symbol->functions.begin(), symbol->functions.end(), [](const Function* function) {
           const Variant& body = function->variants.front();
           return body.tokens.contains({0, body.head.name.first}, "&");
         });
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
    if (gives_reference(check.project.symbols(), maker.text())) return;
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
    const auto seen_there =
        find_local(body, at + 1 < body.size() && body[at + 1].parent == body[at].parent ? at + 1 : at, name);
    if (local && seen_there && seen_there->statement != local->statement) continue;
    return report(
        fmt::format("'{}' is {} on line {}", name, how == Spoiling::freed ? "freed" : "changed", check.line_of(at)));
  }
}

void check_tag_dangling(BodyCheck& check) {
  check.for_each_tag([&](const Span& span, const Mark& mark, Range value) {
    if (mark.kind == MarkKind::update_int || literal_text(check.body.tokens, value)) return;
    check_dangling_tag(check, span, mark, value);
    // A local pointer to a string's characters, or to another variable.
    const Range origin = sole_value(check.body, mark.statement, value);
    if (origin.size() == 1 || calls_c_str(check.body.tokens, origin)) check_dangling_tag(check, span, mark, origin);
  });
}

}  // namespace

extern const Rule tag_dangling{"tag-dangling", "A tagged string lives, unchanged, until END", check_tag_dangling};

}  // namespace dft::annotate::rules
