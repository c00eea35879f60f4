// What goes above a file's annotations: the include, and helpers for what DFTracer's macros cannot do alone.
#pragma once

#include <optional>

#include "annotate/rewrite/editor.h"

namespace dft::annotate {

using Helpers = std::uint8_t;
enum Helper : Helpers {
  helper_mixed_declarations = 1 << 0,
  helper_fini_at_exit = 1 << 1,
  helper_record_rank = 1 << 2,
  helper_end_on_return = 1 << 3,
  helper_copy_text = 1 << 4,
  helper_null = 1 << 5,
  helper_cpp_end_now = 1 << 6,
};

// Adds the include and those of the helpers that the file lacks, above everything that `editor` has added.
void add_preamble(const SourceFile& file, Helpers helpers, Editor& editor);

// False where a file has the helper of release 0.1.0, which has no DFTRACER_KIT_END_NOW.
bool can_end_early(const SourceFile& file);

// Whether the directive opens one of the helpers.
bool opens_helper(const Directive& directive);

}  // namespace dft::annotate
