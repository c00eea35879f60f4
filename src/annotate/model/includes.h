// Which of a project's files include which.
#pragma once

#include <vector>

#include "annotate/model/source.h"

namespace dft::annotate {

// Sets each Include's `file`. Without the build's -I flags, that is the nearest one whose path ends
// as the name does.
Files with_includes_resolved(Files files);

// The file, then every project file that it includes, directly or not.
std::vector<const SourceFile*> include_closure(const SourceFile& file);

}  // namespace dft::annotate
