#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_include_misplaced(FileCheck& check) {
  const Include* include = check.file.dftracer_include();
  if (include == nullptr) return;
  const Offset offset = include->directive->begin;
  const Offset first_annotation = check.file.parsed->annotation_offsets.empty()
                                      ? check.file.text().size()
                                      : check.file.parsed->annotation_offsets.front();

  if (check.file.parsed->is_enclosed(offset)) {
    return check.report(
        offset, "the include is inside a namespace, an extern \"C\" block or a declaration");
  }
  if (first_annotation < offset)
    return check.report_as(Severity::error, offset, "the include comes after an annotation");
  for (const Include* later = include + 1;
       later != check.file.includes.data() + check.file.includes.size(); ++later) {
    const Directive& directive = *later->directive;
    const bool is_plain = check.file.conditionals().arm_at(directive.begin) == no_index;
    if (is_plain && directive.next_token == include->directive->next_token) {
      return check.report_as(Severity::note, offset, "this is not the last include");
    }
  }
}

}  // namespace

extern const Rule include_misplaced{
    DiagnosticId::include_misplaced,
    "The include is the last one above the annotations, in no namespace", nullptr,
    check_include_misplaced};

}  // namespace dft::annotate::rules
