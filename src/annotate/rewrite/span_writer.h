// Gives a function its span: START, the tags, and an END on each way out.
//
// The front header closes a span by itself, on any return and at FINI. So an END is left out
// wherever it cannot be written plainly: for a return inside a macro, a result whose type cannot be
// spelled, or a span that may have ended.
#pragma once

#include "annotate/rewrite/tags.h"
#include "annotate/rewrite/ways_out.h"

namespace dft::annotate {

class SpanWriter {
 public:
  SpanWriter(const Project& project, const SourceFile& file)
      : project_(project), file_(file), editor_(file), scanner_(project.symbols(), file) {}

  // Returns why the function had to be left as it is; empty on success.
  std::string add_span(const Function& function, std::string_view comp);
  // Adds the comp tag and the ENDs that an annotated function lacks.
  void complete_span(const Function& function, std::string_view comp);
  // Adds the parameters' tags that an annotated function lacks.
  void complete_tags(const Function& function);

  // The file with its new spans and its include; nothing if it stays as it is.
  std::optional<std::string> finish();

 private:
  struct Plan {
    std::vector<WayOut> ways;   // that are reached only with the span open
    std::vector<WayOut> exits;  // those of the ways that are FINI or exit()
    bool jumps_over_start = false;
  };
  // The states in which each way out is reached, in any variant, by its offset.
  using Arrivals = std::map<Offset, States>;

  // `start` is the offset of the statement after which the span opens, or nothing for the opening
  // brace.
  Plan plan_ends(const Function& function, std::optional<Offset> start);
  void plan_variant(const Function& function, const Variant& body, Index start, Arrivals& arrivals,
                    Plan& plan);
  bool runs_fini(const Function& function, const Variant& body, Index statement);

  const Project& project_;
  const SourceFile& file_;
  Editor editor_;
  CallScanner scanner_;
};

}  // namespace dft::annotate
