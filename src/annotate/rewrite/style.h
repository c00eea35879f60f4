// How annotations are written, as opposed to where.
#pragma once

#include <filesystem>
#include <set>

#include "annotate/model/symbols.h"
#include "annotate/rewrite/preamble.h"
#include "annotate/settings.h"

namespace dft::annotate {

struct RewriteStyle {
  Layout layout = Layout::own_lines;
  // Without the whole program in view, unseen code might run after an early FINI, so FINI waits for the exit.
  bool sees_whole_program = true;
  // Those whose build warns of a declaration after a statement.
  std::set<std::filesystem::path> strict_folders;

  Helpers helpers_for(const SourceFile& file) const;
};

RewriteStyle style_for(const Files& files, const Settings& settings);

}  // namespace dft::annotate
