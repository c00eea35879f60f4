// A comp tag that contradicts the settings, or a file system's prefix, makes the report's totals
// wrong.
//
//   int gpfs_prefetch(int fd) {
//     START();
//     UPDATE_STR("comp", "cpu");
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_comp_mismatch(BodyCheck& check) {
  const AnnotatedSpan* span = check.own_span();
  const AnnotationCall* comp = span == nullptr ? nullptr : comp_tag(check.body, *span);
  const auto tagged = comp == nullptr ? std::nullopt : literal_text(check.body.tokens, comp->value);
  if (!tagged || !is_valid_comp(*tagged)) return;
  const auto chosen = check.outer.settings.comp_of(check.function);
  if (!chosen && !has_vendor_prefix(check.function.name)) return;
  if (*tagged == chosen.value_or("io")) return;
  check.report(comp->statement,
               fmt::format(R"(comp is "{}", but {})", *tagged,
                           chosen ? fmt::format(R"(the settings say "{}")", *chosen)
                                  : "a file system's own functions are I/O"),
               fmt::format(R"(use "{}")", chosen.value_or("io")));
}

}  // namespace

extern const Rule comp_mismatch{DiagnosticId::comp_mismatch,
                                "comp agrees with the settings, and is io in vendor functions",
                                check_comp_mismatch};

}  // namespace dft::annotate::rules
