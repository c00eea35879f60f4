#include "annotate/model/values.h"
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_tag_unchecked_string(BodyCheck& check) {
  const Variant& body = check.body;
  check.for_each_tag([&](const Span&, const Mark& mark, Range value) {
    const Token& first = body.tokens[value.first];
    if (mark.kind == MarkKind::update_int || !first.is(Tok::name)) return;
    if (!first.is("getenv") || body.tokens.after(value.first + 1) != value.last) {
      const auto local = value.size() == 1 ? find_local(body, mark.statement, first.text()) : std::nullopt;
      if (!local || local->statement != no_index || local->type.indirections != 1 || local->type.is_reference) return;
    }
    if (is_tested(body, mark.statement, value)) return;
    check.warning(mark.statement,
                  fmt::format("'{}' is tagged untested: NULL aborts the program, and a quote breaks the line",
                              body.tokens.spell(value)),
                  "tag it within `if (...) { ... }`, or tag a checked copy as `dft-annotate apply` does");
  });
}

}  // namespace

extern const Rule tag_unchecked_string{"tag-unchecked-string", "A string from a caller is tested before it is tagged",
                                       check_tag_unchecked_string};

}  // namespace dft::annotate::rules
