#include "annotate/analysis/project.h"

#include <utility>

namespace dft::annotate {

Project::Project(LoadedFiles loaded)
    : ProjectSources(std::move(loaded)),
      graph_(files(), symbols()),
      clashes_(files(), graph_),
      tracer_phases_(graph_, symbols(), starts_tracer, stops_tracer,
                     !feature_macros_around_annotations(files()).empty()),
      mpi_phases_(graph_, symbols(), starts_mpi, stops_mpi),
      hazards_(graph_, symbols(), tracer_phases_) {}

}  // namespace dft::annotate
