// `check --fix`: repairs misplaced and missing ENDs, a missing comp tag and a missing include.
//
// One pass takes all ENDs out of each function that has a faulty one. The next adds what is then
// missing, as `apply` would. A START, an INIT or a FINI is never moved, since only the author knows
// where it belongs.
#pragma once

#include "annotate/project/settings.h"
#include "annotate/rewrite/working_copy.h"

namespace dft::annotate {

// Leaves the working copy at the result.
void repair(WorkingCopy& working_copy, const Settings& settings);

}  // namespace dft::annotate
