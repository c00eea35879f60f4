// Annotates a project: first INIT and FINI, then a span for each selected function that runs
// between them.
#pragma once

#include "annotate/rewrite/draft.h"
#include "annotate/selection.h"

namespace dft::annotate {

struct Entry {
  std::string name;
  std::string qualified_name;
  Place place;  // before any change
  std::size_t last_line = 0;
  std::vector<std::size_t> return_lines;
  Choice choice;
};

struct Annotation {
  std::vector<Change> changes;
  std::vector<Entry> entries;  // every definition in the target files
  std::vector<Diagnostic> diagnostics;
  std::size_t refused_files = 0;
  std::shared_ptr<const Project> project;  // with INIT and FINI, but no new spans
};

// Changes nothing on disk.
Annotation annotate(Files files, const Settings& settings);

}  // namespace dft::annotate
