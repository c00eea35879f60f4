#include "annotate/analysis/spans.h"

#include <algorithm>
#include <map>

#include "annotate/syntax/expressions.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {

std::vector<AnnotatedSpan> spans_of(const Body& body, const Flow& flow) {
  std::vector<AnnotatedSpan> spans;
  std::map<std::string_view, std::size_t> by_region;
  for (const AnnotationCall& annotation : body.annotations) {
    if (annotation.kind >= AnnotationKind::init) continue;
    const auto [entry, is_new] = by_region.try_emplace(annotation.region, spans.size());
    AnnotatedSpan& span = is_new ? spans.emplace_back() : spans[entry->second];
    span.region = annotation.region;
    span.annotations.push_back(&annotation);
    if (annotation.opens() && span.start == nullptr) span.start = &annotation;
    span.closes_itself |= annotation.kind == AnnotationKind::scoped_start ||
                          annotation.kind == AnnotationKind::end_on_return;
  }
  for (AnnotatedSpan& span : spans) {
    span.arriving =
        flow.propagate(0, span_unopened, [&](StatementIndex statement, States states) -> States {
          const AnnotationCall* annotation = body.annotation_at(statement);
          if (annotation == nullptr || annotation->region != span.region) return states;
          if (annotation->opens()) return span_open;
          return annotation->closes() ? States{span_closed} : states;
        });
  }
  return spans;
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
      if (annotation.region.empty() && is_comp_tag(variant, annotation))
        return literal_text(variant.tokens, annotation.value).value_or("");
    }
  }
  return {};
}

bool repeats_without_start(const Body& body, const Flow& flow, const AnnotatedSpan& span,
                           StatementIndex end) {
  const std::vector<States> arriving =
      flow.propagate(end, span_open, [&](StatementIndex statement, States) -> States {
        const AnnotationCall* annotation = body.annotation_at(statement);
        return annotation != nullptr && annotation->opens() && annotation->region == span.region
                   ? 0
                   : span_closed;
      });
  return (arriving[end] & span_closed) != 0;
}

bool is_plain_exit(const Body& body, StatementIndex statement) {
  if (!body[statement].effect.never_continues || body.has_threads) return false;
  const TokenIndex callee = body.sole_call(statement);
  return is_one_of(body.tokens[callee].text(), {"exit", "pthread_exit"}) &&
         first_call(body.tokens, body.tokens.inside(callee + 1)) == no_index;
}

bool is_in_one_arm(const Variant& body, StatementIndex statement) {
  const Conditionals& conditionals = body.function->file->conditionals();
  return conditionals.arm_at(body.begin_of(statement)) ==
         conditionals.arm_at(body.end_of(statement) - 1);
}

StatementIndex previous_statement(const Body& body, StatementIndex statement) {
  const StatementIndex parent = body[statement].parent;
  if (parent == no_index || body.is_unbraced(statement) || statement == parent + 1) return no_index;
  StatementIndex previous = statement - 1;
  while (body[previous].parent != parent) previous = body[previous].parent;
  return previous;
}

StatementIndex following_statement(const Body& body, StatementIndex statement) {
  while (statement != no_index && body[statement].next == no_index)
    statement = body[statement].parent;
  return statement == no_index ? no_index : body[statement].next;
}

bool displaces_return(const Body& body, StatementIndex statement, const Text& text) {
  StatementIndex jump = following_statement(body, statement);
  while (jump != no_index && body[jump].kind == Stmt::annotation) jump = body[jump].next;
  if (!body.is_unbraced(statement) || jump == no_index || body[jump].kind != Stmt::return_)
    return false;
  if (body.is_unbraced(jump)) return false;
  const Offset begin = body.begin_of(jump);
  if (text.starts_line(begin))
    return text.indentation(begin).size() >
           text.indentation(body.begin_of(body[statement].parent)).size();
  // On one line, only the code that the return cuts off shows where it belongs.
  StatementIndex next = body[jump].next;
  while (next != no_index && body[next].kind == Stmt::annotation) next = body[next].next;
  return next != no_index ? !body[next].is_label()
                          : body[jump].expression.empty() && body[jump].parent == 0;
}

bool is_inside(const Body& body, StatementIndex statement, StatementIndex ancestor) {
  return statement >= ancestor && body[statement].tokens.first < body[ancestor].tokens.last;
}

bool returns_void(const Function& function, const Variant& variant) {
  if (function.file->is_cpp() && (function.is_constructor() || starts_with(function.name, "~")))
    return true;
  const Range before_name{0, variant.head.name.first};
  const TokenIndex word = variant.tokens.find(before_name, "void");
  return word != no_index && !variant.tokens.contains({word, before_name.last}, "*");
}

}  // namespace dft::annotate
