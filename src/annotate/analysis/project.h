// A project's sources, with each analysis of the whole program that the commands share.
#pragma once

#include "annotate/analysis/clashes.h"
#include "annotate/analysis/hazards.h"
#include "annotate/project/sources.h"

namespace dft::annotate {

class Project : public ProjectSources {
 public:
  explicit Project(LoadedFiles loaded);

  const Clashes& clashes() const { return clashes_; }

  const CallGraph& graph() const { return graph_; }
  const Phases& tracer_phases() const { return tracer_phases_; }
  const Phases& mpi_phases() const { return mpi_phases_; }
  const Hazards& hazards() const { return hazards_; }

 private:
  CallGraph graph_;
  Clashes clashes_;
  Phases tracer_phases_;
  Phases mpi_phases_;
  Hazards hazards_;
};

}  // namespace dft::annotate
