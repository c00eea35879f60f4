// Writes annotations into one file: INIT and FINI, each span's START, tags and ENDs, and the
// include.
//
// The front header closes a span by itself, on any return and at FINI. So an END is left out
// wherever it cannot be written plainly: for a return inside a macro, a result whose type cannot be
// spelled, or a span that may have ended.
#pragma once

#include "annotate/analysis/exit_points.h"
#include "annotate/rewrite/tags.h"
#include "annotate/rewrite/working_copy.h"
#include "annotate/select/lifecycle.h"

namespace dft::annotate {

class AnnotationWriter {
 public:
  AnnotationWriter(const Project& project, const SourceFile& file)
      : project_(project), file_(file), editor_(file) {}

  void add_lifecycle(const LifecycleCalls& calls);
  // The function must be one that Selection has selected.
  void add_span(const Function& function, std::string_view comp);
  // Adds the comp tag and the ENDs that an annotated function lacks.
  void complete_span(const Function& function, std::string_view comp);
  // Adds the parameters' tags that an annotated function lacks.
  void complete_tags(const Function& function);

  // The file with its new annotations and its include; nothing if it stays as it is.
  std::optional<Revision> finish();
  // Valid after finish(); see Edits::original_lines().
  std::vector<std::size_t> original_lines() const { return editor_.original_lines(); }

 private:
  void add_at_exit(const ExitPoint& exit_point, const Lines& lines);
  void add_ends(const std::vector<ExitPoint>& exit_points);

  const Project& project_;
  const SourceFile& file_;
  Editor editor_;
};

}  // namespace dft::annotate
