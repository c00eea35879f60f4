// Chooses where each program gets INIT and FINI, in the right order around MPI.
//
// The places are chosen for the whole project, whichever files are targets, and a place that is
// already filled is recognised. That is why annotating a project file by file ends where annotating
// it at once does. A program with an INIT or a FINI anywhere else is taken to be arranged by hand,
// and is left alone.
#pragma once

#include <vector>

#include "annotate/analysis/exit_points.h"
#include "annotate/project/settings.h"
#include "annotate/select/init_place.h"

namespace dft::annotate {

// The calls that one file lacks.
struct LifecycleCalls {
  std::vector<InitPlace> inits;
  // FINI runs before each of these, but after the work in its expression if it has any.
  std::vector<ExitPoint> finis;

  bool empty() const { return inits.empty() && finis.empty(); }
};

// By the position of the file in the project. Files that are not targets have their calls too.
using LifecyclePlan = std::vector<LifecycleCalls>;

LifecyclePlan plan_lifecycle(const Project& project, const Settings& settings);

}  // namespace dft::annotate
