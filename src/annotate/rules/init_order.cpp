// By DFTracer's convention, the trace begins once MPI is running.
//
//   INIT(NULL, NULL, NULL);
//   MPI_Init(&argc, &argv);
#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

// In a build without MPI, the variant has no MPI_Init that INIT could follow.
bool starts_mpi_after(const BodyCheck& check, StatementIndex init) {
  const Phases& mpi = check.project.mpi_phases();
  // Then it is a caller that starts MPI.
  if (!mpi.changes_phase(check.function.node)) return true;
  const std::vector<States> reached = check.flow.reachable_from(init);
  for (StatementIndex at = 0; at < check.body.size(); ++at) {
    if (reached[at] != 0 && (mpi.after_statement(check.body, at) & ~phase_before) != 0) return true;
  }
  return false;
}

void check_init_order(BodyCheck& check) {
  for (const AnnotationCall& annotation : check.body.annotations) {
    if (annotation.kind != AnnotationKind::init) continue;
    const StatementIndex at = annotation.statement;
    const States phases = check.project.mpi_phases().at_statement(check.function, check.body, at);
    if (phases == phase_before && starts_mpi_after(check, at)) {
      check.report(at, "INIT runs before MPI_Init");
    }
  }
}

}  // namespace

extern const Rule init_order{DiagnosticId::init_order, "INIT follows MPI_Init", check_init_order};

}  // namespace dft::annotate::rules
