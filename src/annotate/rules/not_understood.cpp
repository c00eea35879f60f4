#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_not_understood(FileCheck& check) {
  for (const Function& function : check.file.functions) {
    if (!function.problem) continue;
    const auto annotation =
        std::lower_bound(check.file.parsed->annotation_offsets.begin(),
                         check.file.parsed->annotation_offsets.end(), function.open_brace);
    if (annotation == check.file.parsed->annotation_offsets.end() ||
        *annotation > function.close_brace)
      continue;
    check.report(function.problem->offset,
                 fmt::format("'{}' was not checked: {}", function.name, function.problem->reason),
                 {}, &function);
  }
}

}  // namespace

extern const Rule not_understood{DiagnosticId::not_understood, "Annotated code can be analysed",
                                 nullptr, check_not_understood};

}  // namespace dft::annotate::rules
