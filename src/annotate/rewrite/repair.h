// `check --fix`: misplaced and missing ENDs, a missing comp tag or include.
#pragma once

#include "annotate/rewrite/draft.h"
#include "annotate/settings.h"

namespace dft::annotate {

// Leaves the draft at the result.
void repair(Draft& draft, const Settings& settings);

}  // namespace dft::annotate
