// Faults go unseen in an annotated function that the parser cannot follow, so it is reported.
//
//   #define BEGIN_LOCKED { lock();
//   ...
//   START();
//   BEGIN_LOCKED
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_not_understood(FileCheck& check) {
  for (const Function& function : check.file.functions) {
    if (!function.problem || !has_annotation_in_text(function)) continue;
    check.report(function.problem->offset,
                 fmt::format("'{}' was not checked: {}", function.name, function.problem->reason),
                 {}, &function);
  }
}

}  // namespace

extern const Rule not_understood{DiagnosticId::not_understood, "Annotated code can be analysed",
                                 nullptr, check_not_understood};

}  // namespace dft::annotate::rules
