#include "annotate/rules/rule.h"

namespace dft::annotate {

namespace rules {
// Each is defined in the file of its name.
extern const Rule start_misplaced, start_late, start_missing, start_doubled, start_skipped,
    end_missing, end_before_macro, end_doubled, end_in_loop, end_unreachable, end_unbraced,
    end_before_work, end_before_exit, end_indentation, update_after_end, comp_missing, comp_late,
    comp_invalid, comp_mismatch, tag_unknown_variable, tag_wrong_type, tag_truncated, init_missing,
    init_argument, init_order, fini_missing, fini_order, span_before_init, span_after_fini,
    unsafe_function, name_clash, include_missing, include_conditional, include_misplaced,
    include_in_header, macro_misused, not_understood, bad_comment;
}  // namespace rules

const std::vector<const Rule*>& all_rules() {
  using namespace rules;
  static const std::vector<const Rule*> table{
      &start_misplaced,     &start_late,        &start_missing,     &start_doubled,
      &start_skipped,       &end_missing,       &end_before_macro,  &end_doubled,
      &end_in_loop,         &end_unreachable,   &end_unbraced,      &end_before_work,
      &end_before_exit,     &end_indentation,   &update_after_end,  &comp_missing,
      &comp_late,           &comp_invalid,      &comp_mismatch,     &tag_unknown_variable,
      &tag_wrong_type,      &tag_truncated,     &init_missing,      &init_argument,
      &init_order,          &fini_missing,      &fini_order,        &span_before_init,
      &span_after_fini,     &unsafe_function,   &name_clash,        &include_missing,
      &include_conditional, &include_misplaced, &include_in_header, &macro_misused,
      &not_understood,      &bad_comment};
  return table;
}

bool is_rule(std::string_view name) {
  if (is_one_of(name, {"end-hidden-return", "garbled-call", "tag-bad-string", "tag-dangling",
                       "tag-unchecked-string"})) {
    return true;
  }
  const std::optional<DiagnosticId> id = find_diagnostic(name);
  return std::any_of(all_rules().begin(), all_rules().end(),
                     [id](const Rule* rule) { return rule->id == id; });
}

ProjectFacts::ProjectFacts(const Project& project) {
  std::vector<Index> spans;
  std::vector<Index> inits;
  for (const Function* function : project.graph().functions()) {
    if (function->opens_spans()) spans.push_back(function->node);
    if ((project.graph().own_traits(function->node) & starts_tracer) != 0)
      inits.push_back(function->node);
    constructs_tracer |=
        function->is_constructor() && (project.graph().traits(function->node) & starts_tracer) != 0;
  }
  uses_dftracer = !spans.empty() || !inits.empty();
  reaches_span = project.graph().reach(spans, CallEdge::Kind::through_field, true);
  reaches_init = project.graph().reach(inits, CallEdge::Kind::possible, true);
}

const Span* BodyCheck::own_span() const {
  const auto span = std::find_if(spans.begin(), spans.end(),
                                 [](const Span& each) { return each.region.empty(); });
  return span == spans.end() || span->start == nullptr ? nullptr : &*span;
}

std::string BodyCheck::describe(const Span& span) const {
  return span.region.empty() ? fmt::format("the span of '{}'", function.name)
                             : fmt::format("region '{}'", span.region);
}

std::string BodyCheck::end_macro(const Span& span) {
  return span.region.empty() ? "DFTRACER_C_FUNCTION_END();"
                             : fmt::format("DFTRACER_{}_REGION_END({});",
                                           span.marks.front()->is_cpp() ? "CPP" : "C", span.region);
}

}  // namespace dft::annotate
