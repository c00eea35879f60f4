#include "annotate/rules/rule.h"

#include <algorithm>

namespace dft::annotate {
namespace {

void skip(std::string_view& text, std::string_view bytes) {
  text.remove_prefix(std::min(text.find_first_not_of(bytes), text.size()));
}

// Takes a word such as `end-missing` off the front of the text.
std::string_view take_word(std::string_view& text) {
  skip(text, " \t");
  const std::string_view before = text;
  skip(text, "abcdefghijklmnopqrstuvwxyz-");
  return before.substr(0, before.size() - text.size());
}

}  // namespace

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
  const bool is_retired = is_one_of(name, {"end-hidden-return", "garbled-call", "tag-bad-string",
                                           "tag-dangling", "tag-unchecked-string"});
  if (is_retired) return true;
  const std::optional<DiagnosticId> id = find_diagnostic(name);
  return std::any_of(all_rules().begin(), all_rules().end(),
                     [id](const Rule* rule) { return rule->id == id; });
}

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

std::vector<std::string_view> rules_silenced_by(const Comment& comment) {
  constexpr std::string_view opening = "dft-annotate:";
  std::string_view rest = comment.text.substr(comment.text.find(opening) + opening.size());
  std::vector<std::string_view> rules;
  const std::string_view command = take_word(rest);
  if (command != "ignore") return rules;
  for (std::string_view rule = take_word(rest); !rule.empty(); rule = take_word(rest)) {
    rules.push_back(rule);
    if (rest.substr(0, 1) != ",") break;
    rest.remove_prefix(1);
  }
  return rules;
}

bool is_silenced(const SourceFile& file, Offset offset, DiagnosticId rule) {
  const Text& text = file.text();
  const std::size_t line = text.line_of(offset);
  const std::vector<Comment>& comments = file.parsed->lexed.tool_comments;
  const auto last_line = [&](const Comment& each) {
    return text.line_of(each.begin + each.text.size() - 1);
  };
  auto comment = std::partition_point(comments.begin(), comments.end(),
                                      [&](auto& each) { return last_line(each) + 1 < line; });
  for (; comment != comments.end() && last_line(*comment) <= line; ++comment) {
    const bool applies = last_line(*comment) == line || text.starts_line(comment->begin);
    const std::vector<std::string_view> rules = rules_silenced_by(*comment);
    const auto names_rule = [rule](std::string_view name) { return find_diagnostic(name) == rule; };
    if (applies && std::any_of(rules.begin(), rules.end(), names_rule)) return true;
  }
  return false;
}

}  // namespace dft::annotate
