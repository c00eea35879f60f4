#include "annotate/rewrite/remove.h"

#include <algorithm>

#include "annotate/analysis/spans.h"
#include "annotate/rewrite/editor.h"
#include "annotate/rewrite/upgrade.h"
#include "annotate/syntax/expressions.h"
#include "annotate/syntax/words.h"
#include "support/parallel.h"

namespace dft::annotate {
namespace {

// An annotation, or an `if` that has no effect but to choose whether tags are set.
bool is_annotation(const Variant& body, StatementIndex statement) {
  if (!holds_only_tags(body, statement)) return body[statement].kind == Stmt::annotation;
  const Range condition = body[statement].expression;
  return first_call(body.tokens, condition) == no_index &&
         std::none_of(&body.tokens[condition.first], &body.tokens[condition.last],
                      [](const Token& token) { return changes_operand(token.text()); });
}

// `T dftkit_result = value; END; return dftkit_result;` becomes `return value;` again, and likewise
// for exit().
void restore_return(const Variant& body, StatementIndex statement, Edits& edits) {
  const Range range = body[statement].expression;
  const TokenIndex name = body[statement].kind == Stmt::expression
                              ? body.tokens.find(range, result_variable)
                              : no_index;
  if (name == no_index || !body.tokens[name + 1].is(Tok::assign)) return;
  StatementIndex jump = body[statement].next;
  while (jump != no_index && body[jump].kind == Stmt::annotation) jump = body[jump].next;
  if (jump == no_index) return;
  if (body[jump].kind == Stmt::return_ &&
      body.tokens.spell(body[jump].expression) == result_variable) {
    edits.replace(body.begin_of(statement), body.tokens[name + 1].end(), "return");
  } else if (const TokenIndex callee = body.sole_call(jump);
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
    if (function.problem || function.is_helper() || !function.has_annotations()) continue;
    for (const Variant& body : function.variants) {
      TokenIndex erased_until = 0;
      for (StatementIndex at = 1; at < body.size(); ++at) {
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
std::optional<Offset> remaining_annotation(const SourceFile& file) {
  for (const Macro& macro : file.parsed->macros) {
    for (const Token& token : macro.body) {
      if (annotation_macro_named(token.text())) return token.begin();
    }
  }
  return file.parsed->annotation_offsets.empty()
             ? std::nullopt
             : std::optional(file.parsed->annotation_offsets.front());
}

void erase_include(const SourceFile& file, Edits& edits) {
  for (const Include& include : file.includes) {
    if (include.is_dftracer())
      edits.replace(file.text().line_begin(include.directive->begin), include.directive->end, "");
  }
}

template <typename Erase>
NewTexts erase_everywhere(const Project& project, Erase erase) {
  NewTexts texts(project.files().size());
  parallel_for(texts.size(), [&](std::size_t index, std::size_t) {
    const SourceFile& file = *project.files()[index];
    if (!file.is_target || file.parsed->refusal) return;
    Edits edits(file.text());
    erase(file, index, edits);
    if (!edits.empty()) texts[index] = edits.apply();
  });
  return texts;
}

}  // namespace

bool holds_only_tags(const Variant& body, StatementIndex statement) {
  const StatementIndex block = body[statement].child;
  if (body[statement].kind != Stmt::branch || body[block].next != no_index) return false;
  const StatementIndex first = body[block].kind == Stmt::block ? body[block].child : block;
  for (StatementIndex at = first; at != no_index; at = body[at].next) {
    if (body.annotation_at(at) == nullptr || !body.annotation_at(at)->updates()) return false;
  }
  return first != no_index;
}

void erase_statement(const SourceFile& file, const Variant& body, StatementIndex statement,
                     Edits& edits) {
  const StatementIndex previous = previous_statement(body, statement);
  StatementIndex next = body[statement].next;
  while (next != no_index && is_annotation(body, next)) next = body[next].next;
  const bool ends_label = previous != no_index && body[previous].is_label() && next == no_index;
  const bool is_last_of_body =
      body.is_unbraced(statement) && !displaces_return(body, statement, file.text());
  if (ends_label || is_last_of_body) {
    edits.replace(body.begin_of(statement), body.end_of(statement), ends_label ? ";" : "{}");
  } else {
    edits.erase(body.begin_of(statement), body.end_of(statement));
  }
}

Removal remove_annotations(LoadedFiles files) {
  WorkingCopy working_copy(std::move(files));
  Removal removal{{}, refusals(working_copy.project())};
  removal.refused_files = removal.diagnostics.size();
  erase_old_helpers(working_copy);
  working_copy.advance(erase_everywhere(
      working_copy.project(),
      [](auto& file, std::size_t, Edits& edits) { erase_in_functions(file, edits); }));

  const Files& stripped = working_copy.project().files();
  std::vector<std::optional<Offset>> remaining(stripped.size());
  removal.changes = working_copy.changes(
      erase_everywhere(working_copy.project(), [&](auto& file, std::size_t index, Edits& edits) {
        remaining[index] = remaining_annotation(file);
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
