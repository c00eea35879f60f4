// Gives a function its span: START, the tags, and an end on every path.
#pragma once

#include "annotate/rewrite/style.h"
#include "annotate/rewrite/tags.h"
#include "annotate/rewrite/ways_out.h"

namespace dft::annotate {

class SpanWriter {
 public:
  SpanWriter(const Project& project, const SourceFile& file, const RewriteStyle& style)
      : project_(project), file_(file), style_(style), editor_(file, style.layout), scanner_(project.symbols(), file) {}

  // Returns why the function had to be left as it is; empty on success.
  std::string add_span(const Function& function, std::string_view comp);
  // Adds the comp tag and the ENDs that an annotated function lacks.
  void complete_span(const Function& function, std::string_view comp);
  // Leads the calls that DFTracer would garble around it.
  void add_detours();

  // The file with its new spans, its include and its helpers; nothing if it stays as it is.
  std::optional<std::string> finish();

 private:
  struct Plan {
    std::vector<WayOut> ways;
    std::vector<WayOut> exits;  // those of the ways that are FINI or exit()
    bool is_ambiguous = false;  // some way out is reached with the span both open and not
    bool jumps_over_start = false;
    bool has_hidden_return = false;
    bool has_opaque_macro = false;
    bool ends_before_fini = false;
  };

  // `start` is the offset of the statement after which the span opens, or nothing for the opening brace.
  Plan plan_ends(const Function& function, std::optional<Offset> start);
  void plan_variant(const Function& function, const Variant& body, Index start, std::map<Offset, States>& seen,
                    Plan& plan);
  bool end_early(const Function& function, const Plan& plan, Dialect dialect);
  bool runs_fini(const Function& function, const Variant& body, Index statement);

  const Project& project_;
  const SourceFile& file_;
  const RewriteStyle& style_;
  Editor editor_;
  CallScanner scanner_;
  Helpers helpers_ = 0;
};

}  // namespace dft::annotate
