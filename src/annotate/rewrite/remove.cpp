#include "annotate/rewrite/remove.h"

#include <algorithm>

#include "annotate/check.h"
#include "annotate/rewrite/editor.h"
#include "annotate/rewrite/upgrade.h"
#include "annotate/syntax/expressions.h"
#include "annotate/syntax/words.h"
#include "support/parallel.h"

namespace dft::annotate {
namespace {

// A mark, or an `if` that has no effect but to choose whether tags are set.
bool is_annotation(const Variant& body, Index statement) {
  if (!holds_only_tags(body, statement)) return body[statement].kind == Stmt::mark;
  const Range condition = body[statement].expression;
  return first_call(body.tokens, condition) == no_index &&
         std::none_of(&body.tokens[condition.first], &body.tokens[condition.last],
                      [](const Token& token) { return changes_operand(token.text()); });
}

// `T dftkit_result = value; END; return dftkit_result;` becomes `return value;` again, and likewise
// for exit().
void restore_return(const Variant& body, Index statement, Edits& edits) {
  const Range range = body[statement].expression;
  const Index name = body[statement].kind == Stmt::expression
                         ? body.tokens.find(range, result_variable)
                         : no_index;
  if (name == no_index || !body.tokens[name + 1].is(Tok::assign)) return;
  Index jump = body[statement].next;
  while (jump != no_index && body[jump].kind == Stmt::mark) jump = body[jump].next;
  if (jump == no_index) return;
  if (body[jump].kind == Stmt::return_ &&
      body.tokens.spell(body[jump].expression) == result_variable) {
    edits.replace(body.begin_of(statement), body.tokens[name + 1].end(), "return");
  } else if (const Index callee = body.sole_call(jump);
             callee != no_index && body.tokens[callee + 2].is(result_variable)) {
    edits.replace(body.begin_of(statement),
                  std::min(body.tokens[name + 1].end() + 1, body.tokens[name + 2].begin()),
                  body.tokens.spell({body[jump].tokens.first, callee + 1}));
  } else {
    return;
  }
  edits.erase(body.begin_of(jump), body.end_of(jump));
}

void erase_in_functions(const SourceFile& file, Edits& edits) {
  for (const Function& function : file.functions) {
    if (function.problem || function.is_helper() || !function.has_marks()) continue;
    for (const Variant& body : function.variants) {
      Index erased_until = 0;
      for (Index at = 1; at < body.size(); ++at) {
        if (body[at].tokens.first < erased_until) continue;
        restore_return(body, at, edits);
        if (!is_annotation(body, at)) continue;
        erase_statement(file, body, at, edits);
        erased_until = body[at].tokens.last;
      }
    }
  }
}

// A DFTracer macro that erase_in_functions() could not take: in a lambda, a macro, or code that is
// not understood.
std::optional<Offset> remaining_mark(const SourceFile& file) {
  for (const Macro& macro : file.macros) {
    for (const Token& token : macro.body) {
      if (mark_named(token.text())) return token.begin();
    }
  }
  return file.mark_offsets.empty() ? std::nullopt : std::optional(file.mark_offsets.front());
}

void erase_include(const SourceFile& file, Edits& edits) {
  for (const Include& include : file.includes) {
    if (include.is_dftracer())
      edits.replace(file.text.line_begin(include.directive->begin), include.directive->end, "");
  }
}

template <typename Erase>
NewTexts erase_everywhere(const Project& project, Erase erase) {
  NewTexts texts(project.files().size());
  parallel_for(texts.size(), [&](std::size_t index, std::size_t) {
    const SourceFile& file = *project.files()[index];
    if (!file.is_target || file.refusal) return;
    Edits edits(file.text);
    erase(file, index, edits);
    if (!edits.empty()) texts[index] = edits.apply();
  });
  return texts;
}

}  // namespace

bool holds_only_tags(const Variant& body, Index statement) {
  const Index block = body[statement].child;
  if (body[statement].kind != Stmt::branch || body[block].next != no_index) return false;
  const Index first = body[block].kind == Stmt::block ? body[block].child : block;
  for (Index at = first; at != no_index; at = body[at].next) {
    if (body.mark_at(at) == nullptr || !body.mark_at(at)->updates()) return false;
  }
  return first != no_index;
}

void erase_statement(const SourceFile& file, const Variant& body, Index statement, Edits& edits) {
  const Index previous = previous_statement(body, statement);
  Index next = body[statement].next;
  while (next != no_index && is_annotation(body, next)) next = body[next].next;
  const bool ends_label = previous != no_index && body[previous].is_label() && next == no_index;
  const bool is_last_of_body =
      body.is_unbraced(statement) && !displaces_return(body, statement, file.text);
  if (ends_label || is_last_of_body) {
    edits.replace(body.begin_of(statement), body.end_of(statement), ends_label ? ";" : "{}");
  } else {
    edits.erase(body.begin_of(statement), body.end_of(statement));
  }
}

Removal remove_annotations(Files files) {
  Draft draft(std::move(files));
  Removal removal{{}, refusals(draft.project())};
  removal.refused_files = removal.diagnostics.size();
  erase_old_helpers(draft);
  draft.advance(erase_everywhere(draft.project(), [](auto& file, std::size_t, Edits& edits) {
    erase_in_functions(file, edits);
  }));

  const Files& stripped = draft.project().files();
  std::vector<std::optional<Offset>> remaining(stripped.size());
  removal.changes = draft.changes(
      erase_everywhere(draft.project(), [&](auto& file, std::size_t index, Edits& edits) {
        remaining[index] = remaining_mark(file);
        if (!remaining[index]) erase_include(file, edits);
      }));
  for (std::size_t index = 0; index < stripped.size(); ++index) {
    if (!remaining[index]) continue;
    removal.diagnostics.push_back({DiagnosticId::not_understood,
                                   "this annotation stays, and so does the file's include",
                                   {},
                                   "remove it by hand, then run this command again",
                                   stripped[index]->place(*remaining[index])});
  }
  return removal;
}

}  // namespace dft::annotate
