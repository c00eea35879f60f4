// Annotates sources for the compiler: a whole project, or one edited file with what is remembered
// of the rest.
//
// Beside its annotated text, each file's result keeps what the whole project said of its functions,
// and which other files bear on it. After an edit, only those few files are parsed. That cannot see
// how the edit changes what other files' functions are worth, but it does notice when their spans
// may have become unsafe.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "annotate/compile/encoding.h"
#include "annotate/project/inputs.h"
#include "annotate/select/selection.h"

namespace dft::annotate {

// What the whole project says of one function.
struct FunctionFacts {
  Choice choice;
  // Which of INIT and FINI it calls itself.
  Traits lifecycle = 0;
  // Whether a new call in it could make a span unsafe elsewhere, because it leads to INIT or FINI,
  // runs outside them, or runs in a signal handler or the like.
  bool affects_safety = false;
  // The digest of the names that it calls, in order.
  Digest calls = 0;
};

struct SourceResult {
  // The annotated text; nothing if the file needs no annotation.
  std::optional<std::string> text;
  // Why it lacks annotations that the user would expect.
  std::vector<Diagnostic> warnings;
  // The digest of its tokens, with the annotations. It is the same after an edit that changes only
  // layout, comments or literals.
  Digest token_digest = 0;

  // The other members serve analyse_edit(). A function's key is its name and its number among those
  // of that name.
  std::map<std::string, FunctionFacts> functions;
  // The project's files that it includes directly.
  std::vector<std::string> includes;
  // Some files whose functions share names with its own.
  std::vector<std::string> namesake_files;
  // Some files on the way from main to an INIT or a FINI.
  std::vector<std::string> lifecycle_files;
  // Whether something outside the file keeps all annotations out of it.
  bool has_obstacle = false;
};

// These let the cache store a result.
void to_json(nlohmann::json& json, const SourceResult& result);
void from_json(const nlohmann::json& json, SourceResult& result);

// Returns the result of every input, by its location.
std::map<std::string, SourceResult> analyse_project(Workspace workspace);

// The first input of `part` has been edited since it gave `earlier`; the others are the files that
// `earlier` names. Its functions keep the choices that were made for them, so the result is safe,
// but may differ from a new analysis of the project in what is worth a span. Nothing if the edit
// may have made spans unsafe, or moved INIT or FINI.
std::optional<SourceResult> analyse_edit(const Workspace& part, const SourceResult& earlier);

}  // namespace dft::annotate
