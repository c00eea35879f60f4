// A span whose comp tag has an unknown value belongs to no category in the report.
//
//   START();
//   UPDATE_STR("comp", "disk");
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_comp_invalid(BodyCheck& check) {
  check.for_each_tag([&](const AnnotatedSpan&, const AnnotationCall& annotation, Range value) {
    if (!is_comp_tag(check.body, annotation)) return;
    const auto text = literal_text(check.body.tokens, value);
    // A string that is no literal may have any value.
    const bool may_be_valid =
        text ? is_valid_comp(*text) : annotation.kind != AnnotationKind::update_int;
    if (may_be_valid) return;
    check.report(annotation.statement,
                 fmt::format("{} is not a value of comp", check.body.tokens.spell(value)));
  });
}

}  // namespace

extern const Rule comp_invalid{DiagnosticId::comp_invalid, "comp is io, comm, mem or cpu",
                               check_comp_invalid};

}  // namespace dft::annotate::rules
