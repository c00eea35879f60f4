// How annotations are written, as opposed to where.
#pragma once

#include "annotate/rewrite/editor.h"

namespace dft::annotate {

struct RewriteStyle {
  Layout layout = Layout::own_lines;
  // Without the whole program in view, unseen code might run after an early FINI, so FINI waits for the exit.
  bool sees_whole_program = true;
};

}  // namespace dft::annotate
