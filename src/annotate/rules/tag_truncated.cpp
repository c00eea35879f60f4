#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_tag_truncated(BodyCheck& check) {
  check.for_each_tag([&](const Span&, const Mark& mark, Range value) {
    const Token& token = check.body.tokens[value.first];
    if (mark.kind == MarkKind::update_string || value.size() != 1 || !token.is(Tok::name)) return;
    const std::string_view name = token.text();
    const auto local = find_local(check.body, mark.statement, name);
    if (!local || check.project.symbols().width_of(local->type) != Width::wider_than_int) return;
    if (is_guarded_by(check.body, mark.statement, name)) return;
    // Sizes seldom reach 2 GiB, but offsets do in any large file.
    const bool is_offset = name_has_word(name, {"offset", "off"}) || name_has_word(local->type.base, {"offset", "off"});
    check.report(is_offset ? Severity::error : Severity::warning, mark.statement,
                 fmt::format("'{}' has 64 bits, and the tag is wrong from 2 GiB up", name),
                 fmt::format("tag it under `if ((unsigned long long){} <= 0x7fffffff)`", name));
  });
}

}  // namespace

extern const Rule tag_truncated{"tag-truncated", "A 64-bit value is tagged only where it fits an int",
                                check_tag_truncated};

}  // namespace dft::annotate::rules
