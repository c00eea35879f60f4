// Takes annotations out again.
#pragma once

#include "annotate/rewrite/draft.h"
#include "annotate/rewrite/edits.h"

namespace dft::annotate {

struct Removal {
  std::vector<Change> changes;
  std::vector<Diagnostic> diagnostics;
  std::size_t refused_files = 0;
};

// Changes nothing on disk.
Removal remove_annotations(Files files);

// `if (...) { TAG... }`, with no `else`.
bool holds_only_tags(const Variant& body, Index statement);

// Leaves an empty statement where the grammar needs one.
void erase_statement(const SourceFile& file, const Variant& body, Index statement, Edits& edits);

}  // namespace dft::annotate
