#include "annotate/rewrite/remove.h"

#include <algorithm>

#include "annotate/analysis/spans.h"
#include "annotate/rewrite/editor.h"
#include "annotate/rewrite/upgrade.h"
#include "annotate/syntax/expressions.h"
#include "annotate/syntax/words.h"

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

// The variable in `T dftkit_result = value;`, or no_index for any other statement.
TokenIndex declared_result(const Variant& body, StatementIndex statement) {
  if (body[statement].kind != Stmt::expression) return no_index;
  const TokenIndex name = body.tokens.find(body[statement].expression, result_variable);
  return name != no_index && body.tokens[name + 1].is(Tok::assign) ? name : no_index;
}

// `return dftkit_result;`
bool returns_result(const Variant& body, StatementIndex statement) {
  return body[statement].kind == Stmt::return_ &&
         body.tokens.spell(body[statement].expression) == result_variable;
}

// The `std::exit` of `std::exit(dftkit_result);`. It is empty for any other statement.
std::string callee_of_result(const Variant& body, StatementIndex statement) {
  const TokenIndex name = body.sole_call(statement);
  if (name == no_index || !body.tokens[name + 2].is(result_variable)) return {};
  return body.tokens.spell({body[statement].tokens.first, name + 1});
}

// `T dftkit_result = value; END; return dftkit_result;` becomes `return value;` again, and
// `int dftkit_result = (status); END; exit(dftkit_result);` becomes `exit(status);`.
void restore_return(const Variant& body, StatementIndex declaration, Edits& edits) {
  const TokenIndex name = declared_result(body, declaration);
  if (name == no_index) return;
  const Token& equals = body.tokens[name + 1];
  const Token& value = body.tokens[name + 2];
  StatementIndex jump = body[declaration].next;
  while (jump != no_index && body[jump].kind == Stmt::annotation) jump = body[jump].next;
  if (jump == no_index) return;
  if (returns_result(body, jump)) {
    edits.replace(body.begin_of(declaration), equals.end(), "return");
  } else {
    const std::string callee = callee_of_result(body, jump);
    if (callee.empty()) return;
    const Offset past_one_space = std::min(equals.end() + 1, value.begin());
    edits.replace(body.begin_of(declaration), past_one_space, callee);
  }
  edits.erase(body.begin_of(jump), body.end_of(jump));
}

void erase_annotations(const Variant& body, Edits& edits) {
  // The statements inside an `if` go with it.
  TokenIndex erased_until = 0;
  for (StatementIndex at = 1; at < body.size(); ++at) {
    if (body[at].tokens.first < erased_until) continue;
    restore_return(body, at, edits);
    if (!is_annotation(body, at)) continue;
    erase_statement(body, at, edits);
    erased_until = body[at].tokens.last;
  }
}

std::optional<Revision> without_annotations(const SourceFile& file) {
  if (!can_rewrite(file)) return std::nullopt;
  Edits edits(file.text());
  for (const Function& function : file.functions) {
    if (function.problem || function.is_helper() || !function.has_annotations()) continue;
    for (const Variant& body : function.variants) erase_annotations(body, edits);
  }
  if (edits.empty()) return std::nullopt;
  return Revision{edits.apply()};
}

// A DFTracer macro that without_annotations() could not take: in a lambda, a macro, or code that is
// not understood.
std::optional<Offset> remaining_annotation(const SourceFile& file) {
  for (const Macro& macro : file.parsed->macros) {
    for (const Token& token : macro.body) {
      if (annotation_macro_named(token.text())) return token.begin();
    }
  }
  if (file.parsed->annotation_offsets.empty()) return std::nullopt;
  return file.parsed->annotation_offsets.front();
}

std::optional<Revision> without_include(const SourceFile& file) {
  if (!can_rewrite(file) || file.dftracer_include() == nullptr) return std::nullopt;
  if (remaining_annotation(file)) return std::nullopt;
  Edits edits(file.text());
  for (const Include& include : file.includes) {
    if (include.is_dftracer()) {
      edits.replace(file.text().line_begin(include.directive->begin), include.directive->end, "");
    }
  }
  return Revision{edits.apply()};
}

std::vector<Diagnostic> remaining_annotation_warnings(const Project& project) {
  std::vector<Diagnostic> warnings;
  for (const auto& file : project.files()) {
    if (!can_rewrite(*file)) continue;
    const std::optional<Offset> remaining = remaining_annotation(*file);
    if (!remaining) continue;
    warnings.push_back({DiagnosticId::not_understood,
                        "this annotation stays, and so does the file's include",
                        {},
                        "remove it by hand, then run this command again",
                        file->place(*remaining)});
  }
  return warnings;
}

// Whether nothing but annotations stands between a label and the end of its block, as in
// `done: END; }`.
bool is_last_after_label(const Variant& body, StatementIndex statement) {
  const StatementIndex previous = previous_statement(body, statement);
  if (previous == no_index || !body[previous].is_label()) return false;
  StatementIndex next = body[statement].next;
  while (next != no_index && is_annotation(body, next)) next = body[next].next;
  return next == no_index;
}

}  // namespace

bool holds_only_tags(const Variant& body, StatementIndex statement) {
  if (body[statement].kind != Stmt::branch) return false;
  const StatementIndex then = body[statement].child;
  const bool has_else = body[then].next != no_index;
  if (has_else) return false;
  const StatementIndex first = body[then].kind == Stmt::block ? body[then].child : then;
  for (StatementIndex at = first; at != no_index; at = body[at].next) {
    const AnnotationCall* annotation = body.annotation_at(at);
    if (annotation == nullptr || !annotation->updates()) return false;
  }
  return first != no_index;
}

void erase_statement(const Variant& body, StatementIndex statement, Edits& edits) {
  const Offset begin = body.begin_of(statement);
  const Offset end = body.end_of(statement);
  // In `if (x) END; return;`, the return was the body before the END came, and will be again.
  const bool is_whole_body = body.is_unbraced(statement) &&
                             !displaces_return(body, statement, body.function->file->text());
  if (is_last_after_label(body, statement)) {
    edits.replace(begin, end, ";");
  } else if (is_whole_body) {
    edits.replace(begin, end, "{}");
  } else {
    edits.erase(begin, end);
  }
}

Removal remove_annotations(LoadedFiles files) {
  WorkingCopy working_copy(std::move(files));
  Removal removal;
  removal.diagnostics = refusals(working_copy.project());
  removal.refused_files = removal.diagnostics.size();
  erase_old_helpers(working_copy);
  working_copy.advance(revise_files(working_copy.project(), without_annotations));
  removal.changes = working_copy.changes(revise_files(working_copy.project(), without_include));
  append(removal.diagnostics, remaining_annotation_warnings(working_copy.project()));
  return removal;
}

}  // namespace dft::annotate
