#include "annotate/model/spans.h"

#include <algorithm>
#include <map>

#include "annotate/syntax/expressions.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {

std::vector<Span> spans_of(const Body& body, const Flow& flow) {
  std::vector<Span> spans;
  std::map<std::string_view, std::size_t> by_region;
  for (const Mark& mark : body.marks) {
    if (mark.kind >= MarkKind::init) continue;
    const auto [entry, is_new] = by_region.try_emplace(mark.region, spans.size());
    Span& span = is_new ? spans.emplace_back() : spans[entry->second];
    span.region = mark.region;
    span.marks.push_back(&mark);
    if (mark.opens() && span.start == nullptr) span.start = &mark;
    span.closes_itself |=
        mark.kind == MarkKind::scoped_start || mark.kind == MarkKind::end_on_return;
  }
  for (Span& span : spans) {
    span.arriving = flow.propagate(0, span_unopened, [&](Index statement, States states) -> States {
      const Mark* mark = body.mark_at(statement);
      if (mark == nullptr || mark->region != span.region) return states;
      if (mark->opens()) return span_open;
      return mark->closes() ? States{span_closed} : states;
    });
  }
  return spans;
}

std::optional<std::string_view> literal_text(const Tokens& tokens, Range range) {
  const std::string_view text = tokens[range.first].text();
  if (range.size() != 1 || text.size() < 2 || text.front() != '"') return std::nullopt;
  return text.substr(1, text.size() - 2);
}

bool is_comp_tag(const Body& body, const Mark& mark) {
  return mark.updates() && literal_text(body.tokens, mark.key) == "comp";
}

const Mark* comp_tag(const Body& body, const Span& span) {
  const auto tag = std::find_if(span.marks.begin(), span.marks.end(),
                                [&](auto* mark) { return is_comp_tag(body, *mark); });
  return tag == span.marks.end() ? nullptr : *tag;
}

std::string_view tagged_comp(const Function& function) {
  for (const Variant& variant : function.variants) {
    for (const Mark& mark : variant.marks) {
      if (mark.region.empty() && is_comp_tag(variant, mark))
        return literal_text(variant.tokens, mark.value).value_or("");
    }
  }
  return {};
}

bool repeats_without_start(const Body& body, const Flow& flow, const Span& span, Index end) {
  const std::vector<States> arriving =
      flow.propagate(end, span_open, [&](Index statement, States) -> States {
        const Mark* mark = body.mark_at(statement);
        return mark != nullptr && mark->opens() && mark->region == span.region ? 0 : span_closed;
      });
  return (arriving[end] & span_closed) != 0;
}

bool is_plain_exit(const Body& body, Index statement) {
  if (!body[statement].effect.never_continues || body.has_threads) return false;
  const Index callee = body.sole_call(statement);
  return is_one_of(body.tokens[callee].text(), {"exit", "pthread_exit"}) &&
         first_call(body.tokens, body.tokens.inside(callee + 1)) == no_index;
}

bool is_in_one_arm(const Variant& body, Index statement) {
  const Views& views = *body.function->file->views;
  return views.arm_at(body.begin_of(statement)) == views.arm_at(body.end_of(statement) - 1);
}

Index previous_statement(const Body& body, Index statement) {
  const Index parent = body[statement].parent;
  if (parent == no_index || body.is_unbraced(statement) || statement == parent + 1) return no_index;
  Index previous = statement - 1;
  while (body[previous].parent != parent) previous = body[previous].parent;
  return previous;
}

Index following_statement(const Body& body, Index statement) {
  while (statement != no_index && body[statement].next == no_index)
    statement = body[statement].parent;
  return statement == no_index ? no_index : body[statement].next;
}

bool displaces_return(const Body& body, Index statement, const Text& text) {
  Index jump = following_statement(body, statement);
  while (jump != no_index && body[jump].kind == Stmt::mark) jump = body[jump].next;
  if (!body.is_unbraced(statement) || jump == no_index || body[jump].kind != Stmt::return_)
    return false;
  if (body.is_unbraced(jump)) return false;
  const Offset begin = body.begin_of(jump);
  if (text.starts_line(begin))
    return text.indentation(begin).size() >
           text.indentation(body.begin_of(body[statement].parent)).size();
  // On one line, only the code that the return cuts off shows where it belongs.
  Index next = body[jump].next;
  while (next != no_index && body[next].kind == Stmt::mark) next = body[next].next;
  return next != no_index ? !body[next].is_label()
                          : body[jump].expression.empty() && body[jump].parent == 0;
}

bool is_inside(const Body& body, Index statement, Index ancestor) {
  return statement >= ancestor && body[statement].tokens.first < body[ancestor].tokens.last;
}

bool returns_void(const Function& function, const Variant& variant) {
  if (function.file->is_cpp && (function.is_constructor() || starts_with(function.name, "~")))
    return true;
  const Range before_name{0, variant.head.name.first};
  const Index word = variant.tokens.find(before_name, "void");
  return word != no_index && !variant.tokens.contains({word, before_name.last}, "*");
}

}  // namespace dft::annotate
