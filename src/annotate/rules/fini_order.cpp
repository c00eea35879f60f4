// By DFTracer's convention, the trace ends while MPI is still running.
//
//   MPI_Finalize();
//   FINI();
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_fini_order(BodyCheck& check) {
  for (const AnnotationCall& annotation : check.body.annotations) {
    if (annotation.kind != AnnotationKind::fini) continue;
    const StatementIndex at = annotation.statement;
    if (check.project.mpi_phases().at_statement(check.function, check.body, at) != phase_after) {
      continue;
    }
    check.report(at, "FINI runs after MPI_Finalize");
  }
}

}  // namespace

extern const Rule fini_order{DiagnosticId::fini_order, "FINI precedes MPI_Finalize",
                             check_fini_order};

}  // namespace dft::annotate::rules
