// The files of a project, read together. It resolves their includes, builds the symbol table, and
// then parses each function's statements, for which it needs the macros of all the files. The
// build's own flags are unknown, so -I and -D play no part.
#pragma once

#include <vector>

#include "annotate/project/source_file.h"
#include "annotate/project/symbols.h"

namespace dft::annotate {

class ProjectSources {
 public:
  explicit ProjectSources(LoadedFiles files);
  ProjectSources(const ProjectSources&) = delete;
  ProjectSources& operator=(const ProjectSources&) = delete;

  const Files& files() const { return files_; }
  const Symbols& symbols() const { return symbols_; }
  // What it was made from, for a new project in which some of the files differ.
  LoadedFiles loaded_files() const;

 private:
  Files files_;
  Symbols symbols_;
};

// Why some target files could not be read or parsed.
std::vector<Diagnostic> refusals(const ProjectSources& project);

}  // namespace dft::annotate
