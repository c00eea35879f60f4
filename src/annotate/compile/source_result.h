// Annotates sources for the compiler: a whole project, or one edited file with what is remembered
// of the rest.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "annotate/compile/cache.h"
#include "annotate/project/inputs.h"
#include "annotate/select/selection.h"

namespace dft::annotate {

// What the whole project says of one function.
struct FunctionFacts {
  Choice choice;
  Traits lifecycle = 0;  // which of INIT and FINI it calls itself
  // Whether a new call in it could make a span unsafe elsewhere: it runs outside INIT and FINI,
  // say, or in a handler.
  bool is_delicate = false;
  Digest calls = 0;  // of the names that it calls, in order
};

struct SourceResult {
  std::optional<std::string> text;   // annotated; nothing if it needs no annotation
  std::vector<Diagnostic> warnings;  // why it lacks annotations that the user would expect
  // Of its tokens, annotated. It is the same after an edit that only changes layout, comments or
  // literals.
  Digest shape = 0;

  // For analyse_edit():
  std::map<std::string, FunctionFacts> functions;  // by name, and number among those of that name
  std::vector<std::string> includes;               // the project's files that it includes itself
  std::vector<std::string> namesakes;  // some files whose functions share names with its own
  std::vector<std::string> partners;   // some files on the way from main to an INIT or FINI
  bool has_obstacle = false;           // something outside it keeps all annotations out
};

// By location, for every input.
std::map<std::string, SourceResult> analyse_project(Workspace workspace);

// The first input of `part` has been edited since it gave `earlier`; the others are the files that
// `earlier` names. Its functions keep the choices that were made for them, so the result is safe,
// but may differ from a new analysis of the project in what is worth a span. Nothing if the edit
// may have made spans unsafe, or moved INIT or FINI.
std::optional<SourceResult> analyse_edit(const Workspace& part, const SourceResult& earlier);

}  // namespace dft::annotate
