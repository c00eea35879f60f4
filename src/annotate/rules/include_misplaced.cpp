// The file does not compile if the include is below an annotation, and may not if it is inside
// another construct.
//
//   namespace storage {
//   #include <dftracer/dftracer.h>
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// Whether another include follows it, under no #if and with no code in between.
bool precedes_other_include(const SourceFile& file, const Directive& include) {
  return std::any_of(file.includes.begin(), file.includes.end(), [&](const Include& each) {
    const Directive& other = *each.directive;
    return other.begin > include.begin && other.next_token == include.next_token &&
           file.conditionals().arm_at(other.begin) == no_index;
  });
}

void check_include_misplaced(FileCheck& check) {
  const Include* include = check.file.dftracer_include();
  if (include == nullptr) return;
  const Offset offset = include->directive->begin;
  const std::vector<Offset>& annotations = check.file.parsed->annotation_offsets;
  if (check.file.parsed->is_enclosed(offset)) {
    check.report(offset,
                 "the include is inside a namespace, an extern \"C\" block or a declaration");
  } else if (!annotations.empty() && annotations.front() < offset) {
    check.report_as(Severity::error, offset, "the include comes after an annotation");
  } else if (precedes_other_include(check.file, *include->directive)) {
    check.report_as(Severity::note, offset, "this is not the last include");
  }
}

}  // namespace

extern const Rule include_misplaced{
    DiagnosticId::include_misplaced,
    "The include is the last one above the annotations, in no namespace", nullptr,
    check_include_misplaced};

}  // namespace dft::annotate::rules
