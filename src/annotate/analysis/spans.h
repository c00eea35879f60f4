// The spans that a function's annotations describe, and the state of each at each statement.
//
// The annotations are grouped by the region that they name. A forward data-flow analysis then
// finds, for each span, whether it can be unopened, open or closed on arrival at each statement.
// Conditions are not evaluated, so every path of the control-flow graph counts as possible.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "annotate/analysis/statement_queries.h"
#include "annotate/project/source_file.h"
#include "annotate/syntax/flow.h"

namespace dft::annotate {

enum SpanState : States { span_unopened = 1 << 0, span_open = 1 << 1, span_closed = 1 << 2 };

struct AnnotatedSpan {
  std::string_view region;                // empty for the function's own
  const AnnotationCall* start = nullptr;  // the first; null if there are only ENDs and UPDATEs
  bool closes_itself = false;             // it needs no END: a C++ scope, or release 0.1.0's helper
  std::vector<const AnnotationCall*> annotations;
  std::vector<States> arriving;  // at each statement, and at Flow::end()

  bool can_be(StatementIndex statement, SpanState state) const {
    return (arriving[statement] & state) != 0;
  }
  bool needs_end() const { return start != nullptr && !closes_itself; }
};

std::vector<AnnotatedSpan> spans_of(const Body& body, const Flow& flow);

// Whether the statement is the END of the function's own span.
bool is_own_end(const Body& body, StatementIndex statement);

// The text of a string literal, if the range is just that.
std::optional<std::string_view> literal_text(const Tokens& tokens, Range range);
// DFTRACER_C_FUNCTION_UPDATE_STR("comp", ...), or any other macro that sets this tag
bool is_comp_tag(const Body& body, const AnnotationCall& annotation);
// The span's first comp tag, or null.
const AnnotationCall* comp_tag(const Body& body, const AnnotatedSpan& span);
// Empty if the function has no literal comp tag.
std::string_view tagged_comp(const Function& function);

// Whether an END can run again with no START in between.
bool repeats_without_start(const Body& body, const Flow& flow, const AnnotatedSpan& span,
                           StatementIndex end);

}  // namespace dft::annotate
