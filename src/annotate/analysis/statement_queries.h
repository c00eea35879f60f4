// Small questions about a function's statements, which the analyses, the rules and the rewriter
// share. Each is answered from the statement tree and the text, and none follows the control flow.
#pragma once

#include <string_view>

#include "annotate/project/source_file.h"

namespace dft::annotate {

// The first statement of every body is the function's own pair of braces.
constexpr StatementIndex outer_block = 0;

inline bool is_in_outer_block(const Body& body, StatementIndex statement) {
  return body[statement].parent == outer_block;
}

// Whether control never goes on from it to the next statement: a jump, or a call such as exit().
inline bool is_dead_end(const Statement& statement) {
  return statement.is_jump() || statement.effect.never_continues;
}

// The `return` of `return x;`, or the `if` of `if (x) ...`.
inline std::string_view first_word_of(const Body& body, StatementIndex statement) {
  return body.tokens[body[statement].tokens.first].text();
}

// else statement
inline bool follows_else(const Body& body, StatementIndex statement) {
  return body.tokens[body[statement].tokens.first - 1].is(Tok::kw_else);
}

// Whether the statement is `ancestor`, or is nested in it.
bool is_inside(const Body& body, StatementIndex statement, StatementIndex ancestor);

// The statement before this one in its block, or no_index.
StatementIndex previous_statement(const Body& body, StatementIndex statement);

// Whether it is exit() or pthread_exit(), has no call in its argument, and cannot be reached by two
// threads.
bool is_plain_exit(const Body& body, StatementIndex statement);

// Whether it begins and ends in one #if arm, so that braces could go around it.
bool is_in_one_arm(const Variant& body, StatementIndex statement);

// Whether the byte is compiled whenever the function is, with no #if of its own around it.
bool is_in_arm_of(const Function& function, Offset offset);

// Whether the statement is an END or FINI that took the place of an unbraced `return`:
//
//   if (failed)
//     DFTRACER_C_FUNCTION_END();
//     return -1;
bool displaces_return(const Body& body, StatementIndex statement, const Text& text);

// void name(...), a constructor or a destructor
bool returns_void(const Function& function, const Variant& variant);

// Whether there is a DFTracer macro in its body, even if the parser cannot follow that body.
bool has_annotation_in_text(const Function& function);

}  // namespace dft::annotate
