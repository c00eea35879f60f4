// Lets a project be analysed as if it had the INIT and FINI that are planned for it.
//
// Whether a span is safe depends on where those calls are. Their tokens are spliced into the few
// functions that get one, so each analysis sees them as it sees written ones. No text is made,
// and every offset and line number stays that of the user's file.
#pragma once

#include "annotate/select/lifecycle.h"

namespace dft::annotate {

// The files of `project`, for a new project that has the calls of `plan`.
LoadedFiles with_assumed_calls(const Project& project, const LifecyclePlan& plan);

}  // namespace dft::annotate
