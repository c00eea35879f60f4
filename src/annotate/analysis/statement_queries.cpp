#include "annotate/analysis/statement_queries.h"

#include <algorithm>
#include <vector>

#include "annotate/analysis/call_patterns.h"
#include "annotate/syntax/expressions.h"

namespace dft::annotate {
namespace {

// The statement that follows this one in the text, outside it; no_index at the end of the body.
StatementIndex following_statement(const Body& body, StatementIndex statement) {
  while (statement != no_index && body[statement].next == no_index) {
    statement = body[statement].parent;
  }
  return statement == no_index ? no_index : body[statement].next;
}

StatementIndex skip_annotation_statements(const Body& body, StatementIndex statement) {
  while (statement != no_index && body[statement].kind == Stmt::annotation) {
    statement = body[statement].next;
  }
  return statement;
}

// Whether the author would not have written this return where it stands: it cuts code off, or it is
// a bare one at the end of the function.
bool is_out_of_place(const Body& body, StatementIndex jump) {
  const StatementIndex next = skip_annotation_statements(body, body[jump].next);
  if (next != no_index) return !body[next].is_label();
  return body[jump].expression.empty() && is_in_outer_block(body, jump);
}

}  // namespace

bool is_inside(const Body& body, StatementIndex statement, StatementIndex ancestor) {
  return statement >= ancestor && body[statement].tokens.first < body[ancestor].tokens.last;
}

StatementIndex previous_statement(const Body& body, StatementIndex statement) {
  const StatementIndex parent = body[statement].parent;
  if (parent == no_index || body.is_unbraced(statement) || statement == parent + 1) return no_index;
  StatementIndex previous = statement - 1;
  while (body[previous].parent != parent) previous = body[previous].parent;
  return previous;
}

bool is_plain_exit(const Body& body, StatementIndex statement) {
  if (!body[statement].effect.never_continues || body.has_threads) return false;
  const TokenIndex callee = body.sole_call(statement);
  return is_one_of(body.tokens[callee].text(), {"exit", "pthread_exit"}) &&
         first_call(body.tokens, arguments_of(body.tokens, callee)) == no_index;
}

bool is_in_one_arm(const Variant& body, StatementIndex statement) {
  const Conditionals& conditionals = body.function->file->conditionals();
  return conditionals.arm_at(body.begin_of(statement)) ==
         conditionals.arm_at(body.end_of(statement) - 1);
}

bool is_in_arm_of(const Function& function, Offset offset) {
  const Conditionals& conditionals = function.file->conditionals();
  return conditionals.arm_at(offset) == conditionals.arm_at(function.open_brace);
}

bool displaces_return(const Body& body, StatementIndex statement, const Text& text) {
  if (!body.is_unbraced(statement)) return false;
  const StatementIndex jump =
      skip_annotation_statements(body, following_statement(body, statement));
  if (jump == no_index || body[jump].kind != Stmt::return_ || body.is_unbraced(jump)) return false;
  const Offset begin = body.begin_of(jump);
  // Within a line, no indentation shows where the return belongs.
  if (!text.starts_line(begin)) return is_out_of_place(body, jump);
  const Offset parent = body.begin_of(body[statement].parent);
  return text.indentation(begin).size() > text.indentation(parent).size();
}

bool returns_void(const Function& function, const Variant& variant) {
  if (function.file->is_cpp() && (function.is_constructor() || starts_with(function.name, "~"))) {
    return true;
  }
  const Range before_name{0, variant.head.name.first};
  const TokenIndex word = variant.tokens.find(before_name, "void");
  return word != no_index && !variant.tokens.contains({word, before_name.last}, "*");
}

bool has_annotation_in_text(const Function& function) {
  const std::vector<Offset>& offsets = function.file->parsed->annotation_offsets;
  const auto first = std::lower_bound(offsets.begin(), offsets.end(), function.open_brace);
  return first != offsets.end() && *first < function.close_brace;
}

}  // namespace dft::annotate
