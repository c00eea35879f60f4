#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_fini_order(BodyCheck& check) {
  for (const Mark& mark : check.body.marks) {
    if (mark.kind != MarkKind::fini) continue;
    const Index at = mark.statement;
    if (check.project.mpi_phases().at_statement(check.function, check.body, at) != phase_after)
      continue;
    check.report(at, "FINI runs after MPI_Finalize");
  }
}

}  // namespace

extern const Rule fini_order{DiagnosticId::fini_order, "FINI precedes MPI_Finalize",
                             check_fini_order};

}  // namespace dft::annotate::rules
