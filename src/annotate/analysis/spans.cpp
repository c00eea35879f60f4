#include "annotate/analysis/spans.h"

#include <algorithm>
#include <map>

namespace dft::annotate {

namespace {

bool belongs_to_span(AnnotationKind kind) {
  return kind != AnnotationKind::init && kind != AnnotationKind::fini &&
         kind != AnnotationKind::other;
}

std::vector<AnnotatedSpan> group_by_region(const Body& body) {
  std::vector<AnnotatedSpan> spans;
  std::map<std::string_view, std::size_t> by_region;
  for (const AnnotationCall& annotation : body.annotations) {
    if (!belongs_to_span(annotation.kind)) continue;
    const auto [entry, is_new] = by_region.try_emplace(annotation.region, spans.size());
    if (is_new) spans.emplace_back();
    AnnotatedSpan& span = spans[entry->second];
    span.region = annotation.region;
    span.annotations.push_back(&annotation);
    if (annotation.opens() && span.start == nullptr) span.start = &annotation;
    span.closes_itself |= annotation.kind == AnnotationKind::scoped_start ||
                          annotation.kind == AnnotationKind::end_on_return;
  }
  return spans;
}

}  // namespace

std::vector<AnnotatedSpan> spans_of(const Body& body, const Flow& flow) {
  std::vector<AnnotatedSpan> spans = group_by_region(body);
  for (AnnotatedSpan& span : spans) {
    const auto leave = [&](StatementIndex statement, States states) -> States {
      const AnnotationCall* annotation = body.annotation_at(statement);
      if (annotation == nullptr || annotation->region != span.region) return states;
      if (annotation->opens()) return span_open;
      if (annotation->closes()) return span_closed;
      return states;
    };
    span.arriving = flow.propagate(outer_block, span_unopened, leave);
  }
  return spans;
}

bool is_own_end(const Body& body, StatementIndex statement) {
  const AnnotationCall* annotation = body.annotation_at(statement);
  return annotation != nullptr && annotation->kind == AnnotationKind::end &&
         annotation->region.empty();
}

std::optional<std::string_view> literal_text(const Tokens& tokens, Range range) {
  const std::string_view text = tokens[range.first].text();
  if (range.size() != 1 || text.size() < 2 || text.front() != '"') return std::nullopt;
  return text.substr(1, text.size() - 2);
}

bool is_comp_tag(const Body& body, const AnnotationCall& annotation) {
  return annotation.updates() && literal_text(body.tokens, annotation.key) == "comp";
}

const AnnotationCall* comp_tag(const Body& body, const AnnotatedSpan& span) {
  const auto tag = std::find_if(span.annotations.begin(), span.annotations.end(),
                                [&](auto* annotation) { return is_comp_tag(body, *annotation); });
  return tag == span.annotations.end() ? nullptr : *tag;
}

std::string_view tagged_comp(const Function& function) {
  for (const Variant& variant : function.variants) {
    for (const AnnotationCall& annotation : variant.annotations) {
      if (annotation.region.empty() && is_comp_tag(variant, annotation)) {
        return literal_text(variant.tokens, annotation.value).value_or("");
      }
    }
  }
  return {};
}

bool repeats_without_start(const Body& body, const Flow& flow, const AnnotatedSpan& span,
                           StatementIndex end) {
  // Every path from the END is followed until it meets a START.
  const auto leave = [&](StatementIndex statement, States) -> States {
    const AnnotationCall* annotation = body.annotation_at(statement);
    if (annotation != nullptr && annotation->opens() && annotation->region == span.region) return 0;
    return span_closed;
  };
  return (flow.propagate(end, span_open, leave)[end] & span_closed) != 0;
}

}  // namespace dft::annotate
