// `check --fix`: misplaced and missing ENDs, a missing comp tag or include.
#pragma once

#include "annotate/project/settings.h"
#include "annotate/rewrite/working_copy.h"

namespace dft::annotate {

// Leaves the working copy at the result.
void repair(WorkingCopy& working_copy, const Settings& settings);

}  // namespace dft::annotate
