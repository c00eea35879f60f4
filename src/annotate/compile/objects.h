// Keeps objects in step with their annotations. An edit in one file can change those of another,
// which make and ninja cannot know. So each object is recorded with the annotations that it has and
// the call that made it.
#pragma once

#include <string>
#include <vector>

#include "annotate/compile/annotator.h"
#include "annotate/compile/compiler_call.h"

namespace dft::annotate {

// Call this after a compile that succeeded. If it had to analyse a project, the objects that this
// has outdated are backdated, so that the build tool makes them again.
void record_objects(const CompilerCall& call, const Annotator& annotator);

// Call this before a link with these arguments. It compiles the link's outdated objects again.
// Other outdated objects, such as those in an archive, are backdated and named in a warning.
std::vector<Diagnostic> refresh_objects(const std::vector<std::string>& link_arguments);

}  // namespace dft::annotate
