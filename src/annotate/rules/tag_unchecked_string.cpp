#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_tag_unchecked_string(BodyCheck& check) {
  const Variant& body = check.body;
  check.for_each_tag([&](const Span&, const Mark& mark, Range value) {
    if (mark.kind == MarkKind::update_int) return;
    const std::string_view name = body.tokens[value.first].text();
    const bool is_getenv = name == "getenv" && body.tokens.after(value.first + 1) == value.last;
    if (!is_getenv) {
      const auto local = value.size() == 1 && body.tokens[value.first].is(Tok::name)
                             ? find_local(body, mark.statement, name)
                             : std::nullopt;
      if (!local || local->statement != no_index || local->type.indirections != 1) return;
    }
    if (is_guarded_by(body, mark.statement, name)) return;
    check.warning(mark.statement,
                  fmt::format("'{}' is tagged untested: NULL aborts the program, and a quote breaks the line",
                              body.tokens.spell(value)),
                  "tag it under an `if` that tests it, as `dft-annotate apply` does");
  });
}

}  // namespace

extern const Rule tag_unchecked_string{"tag-unchecked-string", "A string from a caller is tested before it is tagged",
                                       check_tag_unchecked_string};

}  // namespace dft::annotate::rules
