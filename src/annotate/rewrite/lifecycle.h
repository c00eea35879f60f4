// Gives each program INIT and FINI, in the right order around MPI.
//
// The places are chosen for the whole project, whichever files are targets, and a place that is
// already filled is recognised. That is why annotating a project file by file ends where annotating
// it at once does. A program with an INIT or a FINI anywhere else is taken to be arranged by hand,
// and is left alone.
#pragma once

#include "annotate/rewrite/draft.h"
#include "annotate/selection.h"

namespace dft::annotate {

// May change files of the draft that are not targets. Draft::changes leaves those out.
void add_lifecycle(Draft& draft, const Settings& settings);

}  // namespace dft::annotate
