// A program that has spans but never runs INIT traces no I/O by itself.
//
//   void save(void) { START(); ... }
//   int main(void) { save(); }
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_init_missing(FileCheck& check) {
  if (check.facts.constructs_tracer) return;
  const SearchTree& toward_span = check.facts.reaches_span;
  for (const Function& function : check.file.functions) {
    if (!function.is_main() || toward_span[function.node] == no_index) continue;
    if (check.facts.reaches_init[function.node] != no_index) continue;
    NodeIndex node = function.node;
    while (toward_span[node] != node) node = toward_span[node];
    check.report(function.name_offset,
                 fmt::format("this program runs the annotated '{}', but never INIT, so only "
                             "`dft-probe run` traces its I/O",
                             check.project.graph().function(node)->name),
                 "put DFTRACER_C_INIT(NULL, NULL, NULL); first in main, or directly after MPI_Init",
                 &function);
  }
}

}  // namespace

extern const Rule init_missing{DiagnosticId::init_missing,
                               "Each program that reaches annotated code calls INIT", nullptr,
                               check_init_missing};

}  // namespace dft::annotate::rules
