#include "annotate/rules/rule.h"

namespace dft::annotate::rules {
namespace {

void check_init_order(BodyCheck& check) {
  const Phases& mpi = check.project.mpi_phases();
  for (const AnnotationCall& annotation : check.body.annotations) {
    if (annotation.kind != AnnotationKind::init ||
        mpi.at_statement(check.function, check.body, annotation.statement) != phase_before)
      continue;
    // In a build without MPI, this variant has no MPI_Init to follow.
    const std::vector<States> later = check.flow.reachable_from(annotation.statement);
    bool starts_later = !mpi.changes_phase(check.function.node);
    for (StatementIndex at = 0; at < check.body.size(); ++at) {
      starts_later |= later[at] != 0 && (mpi.after_statement(check.body, at) & ~phase_before) != 0;
    }
    if (starts_later) check.report(annotation.statement, "INIT runs before MPI_Init");
  }
}

}  // namespace

extern const Rule init_order{DiagnosticId::init_order, "INIT follows MPI_Init", check_init_order};

}  // namespace dft::annotate::rules
