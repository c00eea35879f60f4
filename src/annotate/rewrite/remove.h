// Takes annotations out again.
#pragma once

#include "annotate/rewrite/edits.h"
#include "annotate/rewrite/working_copy.h"

namespace dft::annotate {

struct Removal {
  std::vector<Change> changes;
  std::vector<Diagnostic> diagnostics;
  std::size_t refused_files = 0;
};

// Changes nothing on disk.
Removal remove_annotations(LoadedFiles files);

// `if (...) { TAG... }`, with no `else`.
bool holds_only_tags(const Variant& body, StatementIndex statement);

// Leaves an empty statement where the grammar needs one.
void erase_statement(const SourceFile& file, const Variant& body, StatementIndex statement,
                     Edits& edits);

}  // namespace dft::annotate
