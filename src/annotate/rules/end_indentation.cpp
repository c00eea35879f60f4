// An END that is indented unlike its return hides which statement it belongs to.
//
//   if (fd < 0) {
//   END();
//     return -1;
//   }
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_end_indentation(BodyCheck& check) {
  const Text& text = check.outer.file.text();
  check.for_each_annotation(AnnotationKind::end, [&](const AnnotatedSpan&, StatementIndex end) {
    const StatementIndex next = check.body[end].next;
    if (next == no_index || check.body[next].kind != Stmt::return_) return;
    const Offset end_offset = check.body.begin_of(end);
    const Offset return_offset = check.body.begin_of(next);
    if (!text.starts_line(end_offset) || !text.starts_line(return_offset)) return;
    if (text.indentation(end_offset) == text.indentation(return_offset)) return;
    check.report(end, "END is not indented like its return");
  });
}

}  // namespace

extern const Rule end_indentation{DiagnosticId::end_indentation, "END is indented like its return",
                                  check_end_indentation};

}  // namespace dft::annotate::rules
