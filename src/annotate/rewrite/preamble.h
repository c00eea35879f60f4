// What goes above a file's annotations: the include, and helpers for what DFTracer's macros cannot do alone.
#pragma once

#include "annotate/rewrite/editor.h"
#include "annotate/rewrite/helpers.h"

namespace dft::annotate {

// Adds the include and those of the helpers that the file lacks, above everything that `editor` has added.
void add_preamble(const SourceFile& file, Helpers helpers, Editor& editor);

// False where a file has the helper of release 0.1.0, which has no DFTRACER_KIT_END_NOW.
bool can_end_early(const SourceFile& file);

// Whether the directive opens one of the helpers.
bool opens_helper(const Directive& directive);

}  // namespace dft::annotate
