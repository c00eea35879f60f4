// Where an expression ends, and which jumps hide in it. What cannot be understood is thrown as a
// Problem.
#pragma once

#include "annotate/syntax/statements.h"

namespace dft::annotate {

// The callee's token, if the range is one call (or one bare name) and nothing else.
TokenIndex sole_callee(const Tokens& tokens, Range range);

// Whether a parameter or a local has the name that is called at `call`, in a function's tokens.
bool is_hidden(const Tokens& tokens, TokenIndex call);
// The first call in the range, not counting sizeof and its like.
TokenIndex first_call(const Tokens& tokens, Range range);

class Expressions {
 public:
  Expressions(const Tokens& tokens, bool is_cpp, Meanings& meanings)
      : tokens_(tokens), is_cpp_(is_cpp), meanings_(meanings) {}

  struct Extent {
    TokenIndex end = 0;    // at the semicolon, if there is one
    bool is_head = false;  // a macro that governs the statement at `end`
  };
  Extent extent_of_statement(TokenIndex first) const;
  TokenIndex end_of_value(TokenIndex first) const;
  TokenIndex end_of_case(TokenIndex first) const;

  std::optional<AnnotationKind> annotation_behind(TokenIndex at) const;
  Effect effect_of(Range range) const;
  // What only holds when the range is a statement of its own.
  void add_statement_effect(Range range, Effect& effect) const;

 private:
  const Meaning* meaning_at(TokenIndex at) const;
  bool opens_nested_body(TokenIndex brace, TokenIndex first) const;
  bool starts_statement(TokenIndex at) const;

  const Tokens& tokens_;
  bool is_cpp_;
  Meanings& meanings_;
};

}  // namespace dft::annotate
