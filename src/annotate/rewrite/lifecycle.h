// Gives each program INIT and FINI, in the right order around MPI.
#pragma once

#include "annotate/rewrite/draft.h"
#include "annotate/rewrite/style.h"
#include "annotate/selection.h"

namespace dft::annotate {

enum class Programs { all, with_init };

void add_lifecycle(Draft& draft, const Settings& settings, const RewriteStyle& style, Programs programs);

}  // namespace dft::annotate
