// How annotations are written, as opposed to where.
#pragma once

#include <filesystem>
#include <set>

#include "annotate/rewrite/preamble.h"

namespace dft::annotate {

struct RewriteStyle {
  Layout layout = Layout::own_lines;
  // Without the whole program in view, unseen code might run after an early FINI, so FINI waits for the exit.
  bool sees_whole_program = true;
  // Those whose build warns of a declaration after a statement.
  std::set<std::filesystem::path> strict_folders;

  Helpers helpers_for(const SourceFile& file) const {
    const bool is_strict = layout == Layout::same_lines || strict_folders.count(file.location.parent_path()) > 0;
    return is_strict && !file.is_cpp ? Helpers{helper_mixed_declarations} : Helpers{0};
  }
};

}  // namespace dft::annotate
