#include "annotate/rules/rule.h"

#include <algorithm>

namespace dft::annotate {

ProjectFacts::ProjectFacts(const Project& project) {
  const CallGraph& graph = project.graph();
  std::vector<NodeIndex> spans;
  std::vector<NodeIndex> inits;
  for (const Function* function : graph.functions()) {
    if (function->opens_spans()) spans.push_back(function->node);
    if (graph.calls(function->node, starts_tracer)) inits.push_back(function->node);
    constructs_tracer |= function->is_constructor() && graph.reaches(function->node, starts_tracer);
  }
  uses_dftracer = !spans.empty() || !inits.empty();
  reaches_span = graph.search_callers(spans, CallEdge::Kind::through_field);
  reaches_init = graph.search_callers(inits, CallEdge::Kind::possible);
}

const AnnotatedSpan* BodyCheck::own_span() const {
  const auto span = std::find_if(spans.begin(), spans.end(),
                                 [](const AnnotatedSpan& each) { return each.region.empty(); });
  return span == spans.end() || span->start == nullptr ? nullptr : &*span;
}

std::string BodyCheck::describe(const AnnotatedSpan& span) const {
  return span.region.empty() ? fmt::format("the span of '{}'", function.name)
                             : fmt::format("region '{}'", span.region);
}

std::string BodyCheck::end_macro(const AnnotatedSpan& span) {
  if (span.region.empty()) return "DFTRACER_C_FUNCTION_END();";
  const char* language = span.annotations.front()->is_cpp() ? "CPP" : "C";
  return fmt::format("DFTRACER_{}_REGION_END({});", language, span.region);
}

}  // namespace dft::annotate
