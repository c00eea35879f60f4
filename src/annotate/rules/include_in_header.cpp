// A header that includes DFTracer's makes each of its users need DFTracer too.
//
//   /* storage.h */
//   #include <dftracer/dftracer.h>
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_include_in_header(FileCheck& check) {
  const Include* include = check.file.dftracer_include();
  if (include == nullptr || !check.file.is_header()) return;
  check.report(include->directive->begin, "all users of this header now need DFTracer's");
}

}  // namespace

extern const Rule include_in_header{DiagnosticId::include_in_header,
                                    "No header includes dftracer/dftracer.h", nullptr,
                                    check_include_in_header};

}  // namespace dft::annotate::rules
