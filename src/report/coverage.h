// Which of a source tree's annotations fired.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "annotate/inventory.h"
#include "report/breakdown.h"
#include "support/diagnostic.h"

namespace dft::report {

// A trace has only bare names, so of several annotations with one name and comp it cannot say which
// fired.
enum class Firing { never, ambiguous, fired };

std::string_view to_string(Firing firing);

struct Annotation {
  std::string name;
  std::string file;
  std::size_t line = 0;
  std::string comp{};  // Empty unless the source gives one as a literal.
  bool is_region = false;
  bool conditional = false;  // Inside an #if, so the build may have lacked it.
  bool implied = false;      // Not written in the source, but what `dft-cc --annotate` would add.
  std::string qualified_name{};
  Firing firing = Firing::never;
  Totals totals{};  // If ambiguous, of all its namesakes together.
};

struct Coverage {
  // Those that never fired come first, and of them first the surprising: outside #if, in a file
  // where others did.
  std::vector<Annotation> annotations;
  std::size_t silent_files = 0;  // In which none fired.
  std::vector<std::string>
      not_in_source;  // C, C++ and Fortran spans of the trace that no annotation explains.
  std::vector<Annotation> not_in_program{};  // Of other programs, or of parts that were not built.
  bool programs_read =
      false;  // Otherwise those are the annotations of the files in which none fired.

  std::size_t count(Firing firing) const;
};

std::vector<Annotation> annotations_of(const std::vector<annotate::FunctionSummary>& functions);

// Adds those of `implied` that are in files without written annotations.
std::vector<Annotation> with_implied(std::vector<Annotation> written,
                                     const std::vector<Annotation>& implied);

Coverage match_annotations(std::vector<Annotation> annotations,
                           const std::vector<Function>& functions);

// Sets aside the annotations that the programs do not contain, and matches the rest again. A
// program holds the name of each function that has a span. Where the programs cannot be read, or
// are not those that ran, the files in which something fired stand for them.
Coverage within_programs(const Coverage& of_source, const std::vector<Function>& functions,
                         const std::set<std::string>& executables);

// The annotation that wrote the spans with this label, unless that is in doubt.
std::optional<Place> place_of(const Coverage& coverage, const Label& label);

}  // namespace dft::report
