// `remove`: takes annotations out again, whoever wrote them.
//
// One pass erases the statements, and turns each return that `apply` has split back into one. The
// next erases the include, unless a DFTracer macro is left in a lambda, a macro or a function that
// is not understood. Braces that `apply` has added stay.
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

// Whether the statement is `if (...) { TAG... }`, with no `else`.
bool holds_only_tags(const Variant& body, StatementIndex statement);

// Erases the statement, but leaves an empty one where the grammar needs it.
void erase_statement(const Variant& body, StatementIndex statement, Edits& edits);

}  // namespace dft::annotate
