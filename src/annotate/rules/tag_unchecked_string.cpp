#include "annotate/model/values.h"
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

bool is_getenv(const Tokens& tokens, Range value) {
  return tokens[value.first].is("getenv") && tokens.after(value.first + 1) == value.last;
}

// Whether the local starts as NULL or from getenv, and some path to the tag never sets it again.
bool may_still_be_null(const BodyCheck& check, const Local& local, Index tag, Range name) {
  const Variant& body = check.body;
  const Range first = local.initialiser;
  const bool is_null = first.size() == 1 && is_one_of(body.tokens[first.first].text(), {"NULL", "nullptr", "0"});
  if (first.empty() || !(is_null || is_getenv(body.tokens, first))) return false;
  return check.flow.propagate(local.statement, 1, [&](Index at, States states) -> States {
    const bool mentions = find_path(body.tokens, body[at].expression, name) != no_index;
    return mentions && at != local.statement && body[at].kind != Stmt::mark ? 0 : states;
  })[tag] != 0;
}

void check_tag_unchecked_string(BodyCheck& check) {
  const Variant& body = check.body;
  check.for_each_tag([&](const Span&, const Mark& mark, Range value) {
    const Token& first = body.tokens[value.first];
    if (mark.kind == MarkKind::update_int || !first.is(Tok::name)) return;
    if (!is_getenv(body.tokens, value)) {
      const auto local = value.size() == 1 ? find_local(body, mark.statement, first.text()) : std::nullopt;
      if (!local || local->type.indirections != 1 || local->type.is_reference) return;
      if (local->statement != no_index && !may_still_be_null(check, *local, mark.statement, value)) return;
    }
    if (is_tested(body, mark.statement, value)) return;
    check.warning(mark.statement,
                  fmt::format("'{}' is tagged untested: NULL aborts the program, and a quote breaks the line",
                              body.tokens.spell(value)),
                  "tag it within `if (...) { ... }`, or tag a checked copy as `dft-annotate apply` does");
  });
}

}  // namespace

extern const Rule tag_unchecked_string{
    "tag-unchecked-string", "A string that can be NULL is tested before it is tagged", check_tag_unchecked_string};

}  // namespace dft::annotate::rules
