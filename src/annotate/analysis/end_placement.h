// Where a function's span has to end, and whether the function can have a span at all.
//
// It follows the span's state through the control-flow graph of each variant, and keeps the exit
// points that are reached only while the span is open. Returns inside macros are left out.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "annotate/analysis/exit_points.h"

namespace dft::annotate {

struct EndPlacement {
  std::vector<ExitPoint> exit_points;  // that are reached only with the span open
  std::vector<ExitPoint> exits;        // those of them that are FINI or exit()
  bool jumps_over_start = false;       // some path gets past START without running it
};

// For a span that opens after the statement at the offset `start`.
EndPlacement place_ends_after(const Project& project, const Function& function, Offset start);
// For a span that is yet to be written: after the function's INIT, or else at its opening brace.
EndPlacement place_ends(const Project& project, const Function& function);

// Completes "the function ...". Empty if a START and its ENDs can be written into the function.
std::string_view why_span_does_not_fit(const Project& project, const Function& function);

// The INIT that START has to follow; no_index unless it stands in the outer block.
StatementIndex init_statement(const Variant& body);

// Whether `test(body, annotation)` holds for an annotation of the function's own span, in any
// variant.
template <typename Test>
bool has_own_annotation(const Function& function, Test test) {
  return std::any_of(function.variants.begin(), function.variants.end(), [&](const Variant& body) {
    return std::any_of(body.annotations.begin(), body.annotations.end(),
                       [&](const AnnotationCall& annotation) {
                         return annotation.region.empty() && test(body, annotation);
                       });
  });
}

template <typename Test>
void drop_exit_points(std::vector<ExitPoint>& exit_points, Test test) {
  exit_points.erase(std::remove_if(exit_points.begin(), exit_points.end(), test),
                    exit_points.end());
}

}  // namespace dft::annotate
