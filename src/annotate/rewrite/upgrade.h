// Takes out what release 0.1.0 wrote beside DFTracer's macros, and the front header has made
// needless: the blocks of helpers, their calls, the renamed calls of libc, and the tests around
// tags. Annotations that were written by hand stay.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "annotate/rewrite/working_copy.h"

namespace dft::annotate {

// For each file of the project, the functions that have lost the tags of their parameters, by
// qualified name.
using UntaggedFunctions = std::vector<std::set<std::string>>;

// Changes the target files. Their spans may then lack ENDs and tags, which
// AnnotationWriter::complete_span adds.
UntaggedFunctions erase_old_helpers(WorkingCopy& working_copy);

}  // namespace dft::annotate
