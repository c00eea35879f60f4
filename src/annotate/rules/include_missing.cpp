// A file that has annotations but not DFTracer's header does not compile.
//
//   #include <stdio.h>
//   void save(void) { START(); ... }
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_include_missing(FileCheck& check) {
  if (check.file.parsed->annotation_offsets.empty() || check.file.dftracer_include() != nullptr) {
    return;
  }
  // The include may be in a header that is not in the project, or in a file that includes this one.
  bool has_unseen_header = check.file.is_shared();
  for (const SourceFile* file : include_closure(check.file)) {
    for (const Include& include : file->includes) {
      if (include.is_dftracer()) return;
      has_unseen_header |=
          include.is_quoted && include.file == nullptr && !ends_with(include.path, "config.h");
    }
  }
  check.report_as(has_unseen_header ? Severity::warning : Severity::error,
                  check.file.parsed->annotation_offsets.front(),
                  "the file uses DFTracer's macros, but does not include its header");
}

}  // namespace

extern const Rule include_missing{DiagnosticId::include_missing,
                                  "A file with annotations includes dftracer/dftracer.h", nullptr,
                                  check_include_missing};

}  // namespace dft::annotate::rules
