#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_comp_invalid(BodyCheck& check) {
  check.for_each_tag([&](const AnnotatedSpan&, const AnnotationCall& annotation, Range value) {
    if (!is_comp_tag(check.body, annotation)) return;
    const auto text = literal_text(check.body.tokens, value);
    if (text ? is_valid_comp(*text) : annotation.kind != AnnotationKind::update_int) return;
    check.report(annotation.statement,
                 fmt::format("{} is not a value of comp", check.body.tokens.spell(value)));
  });
}

}  // namespace

extern const Rule comp_invalid{DiagnosticId::comp_invalid, "comp is io, comm, mem or cpu",
                               check_comp_invalid};

}  // namespace dft::annotate::rules
