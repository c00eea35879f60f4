// Every function of the target files, with what Selection says of it. `list` shows this, and
// `apply` acts on the same choices.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "annotate/select/selection.h"

namespace dft::annotate {

struct ListedFunction {
  std::string name;
  std::string qualified_name;
  Place place;  // before any change
  std::size_t last_line = 0;
  std::vector<std::size_t> return_lines;
  Choice choice;
};

struct Listing {
  std::vector<ListedFunction> entries;
  std::vector<Diagnostic> diagnostics;
  std::size_t refused_files = 0;
  std::shared_ptr<const Project> project;  // with INIT and FINI, but no new spans
};

// Places are taken from the project as the user has it, and choices from the project with INIT and
// FINI.
class ListingBuilder {
 public:
  explicit ListingBuilder(const Project& original);

  // Records and returns the choice for each function of the file. `obstacle` is the file's
  // Selection::obstacle_in(). Several threads may call it, each for its own file.
  std::vector<Choice> choose(const Selection& selection, const SourceFile& file,
                             const std::string& obstacle);
  // The listing has no project yet.
  Listing finish() &&;

 private:
  Listing listing_;
  std::vector<std::vector<ListedFunction>> entries_;  // by file
};

// Writes no text, not even in memory.
Listing list_functions(LoadedFiles files, const Settings& settings);

// Warnings for the spans that were written earlier, and precede the INIT that is being added.
std::vector<Diagnostic> spans_before_init(const Project& project);

}  // namespace dft::annotate
