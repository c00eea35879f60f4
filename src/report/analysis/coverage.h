// Which of a source tree's annotations fired.
//
// Spans are matched with annotations by their bare name, and among namesakes by their tags. A
// source tree often holds more than the traced program, so the annotations that the program's file
// does not contain are set aside. A shared library's file is never read: its source counts only if
// something in it fired.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "annotate/inventory.h"
#include "report/analysis/functions.h"
#include "support/diagnostic.h"

namespace dft::report {

// An annotation is ambiguous if a span may have come from it or from a namesake.
enum class Firing { never, ambiguous, fired };

std::string_view to_string(Firing firing);

struct Annotation {
  std::string name;
  std::string file;
  std::size_t line = 0;
  std::string comp{};  // Empty unless the source gives one as a literal.
  bool is_region = false;
  bool conditional = false;  // It is inside an #if, so the build may have lacked it.
  bool implied = false;      // The source lacks it, but `dft-cc --annotate` would add it.
  std::string qualified_name{};
  Firing firing = Firing::never;
  Totals totals{};  // If it is ambiguous, of all its namesakes together.
};

struct Coverage {
  // Those that never fired come first. Among them the surprising ones lead: those outside any #if,
  // in a file where others did fire.
  std::vector<Annotation> annotations;
  // The number of files in which none fired.
  std::size_t silent_files = 0;
  // The trace's C, C++ and Fortran spans that no annotation explains.
  std::vector<std::string> not_in_source;
  // The annotations of other programs, or of parts that were not built. If the programs could not
  // be read, these are the annotations of the files in which none fired.
  std::vector<Annotation> not_in_program{};
  bool programs_read = false;

  std::size_t count(Firing firing) const;
};

std::vector<Annotation> annotations_of(const std::vector<annotate::FunctionSummary>& functions);

// Adds those of `implied` that are in files without written annotations.
std::vector<Annotation> with_implied(std::vector<Annotation> written,
                                     const std::vector<Annotation>& implied);

Coverage match_annotations(std::vector<Annotation> annotations,
                           const std::vector<FunctionTotals>& functions);

// Sets aside the annotations that the programs do not contain, and matches the rest again.
Coverage within_programs(const Coverage& of_source, const std::vector<FunctionTotals>& functions,
                         const std::set<std::string>& executables);

// The place of the annotation that wrote the spans with this label, unless that is in doubt.
std::optional<Place> place_of(const Coverage& coverage, const Label& label);

}  // namespace dft::report
