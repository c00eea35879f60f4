// Hand-made annotations often all stand under one switch, as in `#ifdef USE_DFTRACER`.
#pragma once

#include <set>
#include <string>

#include "annotate/model/source.h"

namespace dft::annotate {

using Guards = std::set<std::string>;

// The names that an #if tests around each of the offsets; none if there are no offsets.
Guards guards_around(const SourceFile& file, const std::vector<Offset>& offsets);
// Those around every DFTracer macro of the project.
Guards guards_of_marks(const Files& files);

}  // namespace dft::annotate
