// A span does not compile in a constexpr or GPU function. In a run without the guard, one in a
// signal handler or the like can deadlock or corrupt the trace.
//
//   void stop(int signal_number) { START(); ... }
//   ...
//   signal(SIGINT, stop);
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_unsafe_function(BodyCheck& check) {
  const auto& hazard = check.hazard;
  if (!hazard || hazard->kind != Hazard::Kind::context) return;
  for (const AnnotatedSpan& span : check.spans) {
    if (span.start == nullptr) continue;
    check.report_as(hazard->severity(), span.start->statement,
                    fmt::format("'{}' {}, where a span is unsafe", check.function.qualified_name(),
                                hazard->reason));
  }
}

}  // namespace

extern const Rule unsafe_function{
    DiagnosticId::unsafe_function,
    "Annotated code is no signal handler, constexpr or device function", check_unsafe_function};

}  // namespace dft::annotate::rules
