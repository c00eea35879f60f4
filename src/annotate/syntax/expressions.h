// Finds where an expression ends, and which jumps hide in it.
//
// Expressions are not parsed. They are scanned token by token, and each name is looked up among the
// project's macros and functions. A macro may stand for a whole statement or for the head of a
// loop, so an expression does not always end at a semicolon. Jumps in lambdas and local classes are
// left out. What cannot be understood is thrown as a Problem.
#pragma once

#include <optional>

#include "annotate/syntax/statements.h"

namespace dft::annotate {

// The callee's token, if the range is one call (or one bare name) and nothing else.
TokenIndex sole_callee(const Tokens& tokens, Range range);

// Whether a parameter or a local has the name that is called at `call`, in a function's tokens.
bool is_shadowed(const Tokens& tokens, TokenIndex call);

// The first call in the range, not counting sizeof and its like; no_index if there is none.
TokenIndex first_call(const Tokens& tokens, Range range);

class Expressions {
 public:
  Expressions(const Tokens& tokens, bool is_cpp, Meanings& meanings)
      : tokens_(tokens), is_cpp_(is_cpp), meanings_(meanings) {}

  struct Extent {
    TokenIndex end = 0;    // at the semicolon, if there is one
    bool is_head = false;  // a macro that governs the statement at `end`
  };
  Extent extent_of_statement(TokenIndex first);
  // The semicolon of `return value;`, given the token after the keyword.
  TokenIndex end_of_value(TokenIndex first) const;
  // The colon of `case value:`, given the token after the keyword.
  TokenIndex end_of_case(TokenIndex first) const;

  // INIT or FINI, if the token is a project's macro that is just another name for one of them.
  std::optional<AnnotationKind> annotation_behind(TokenIndex at);
  Effect effect_of(Range range);
  // Adds what holds only when the range is a statement of its own, as `exit(1);` never continues.
  void add_statement_effect(Range range, Effect& effect);

 private:
  const Meaning* meaning_at(TokenIndex at);
  const Meaning* look_up(TokenIndex at) const;
  std::optional<Extent> extent_of_leading_name(TokenIndex name);
  Extent extent_to_semicolon(TokenIndex first) const;
  void add_effect_of_name(TokenIndex name, Effect& effect);

  const Tokens& tokens_;
  bool is_cpp_;
  Meanings& meanings_;
  // The first name of a statement is asked about several times in a row.
  TokenIndex last_asked_ = no_index;
  const Meaning* last_meaning_ = nullptr;
};

}  // namespace dft::annotate
