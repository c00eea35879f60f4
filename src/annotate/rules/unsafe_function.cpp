#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_unsafe_function(BodyCheck& check) {
  const auto& hazard = check.hazard;
  if (!hazard || hazard->kind != Hazard::Kind::context) return;
  for (const Span& span : check.spans) {
    if (span.start == nullptr) continue;
    check.report(hazard->severity(), span.start->statement,
                 fmt::format("'{}' {}, where a span is unsafe", check.function.qualified_name(),
                             hazard->reason),
                 "remove its annotations");
  }
}

}  // namespace

extern const Rule unsafe_function{
    "unsafe-function", "Annotated code is no signal handler, constexpr or device function",
    check_unsafe_function};

}  // namespace dft::annotate::rules
