// The include that goes above a file's annotations.
#pragma once

#include "annotate/rewrite/editor.h"

namespace dft::annotate {

// Adds it, if the file lacks it, above the file's annotations and everything that `editor` has
// added.
void add_include(const SourceFile& file, Editor& editor);

}  // namespace dft::annotate
