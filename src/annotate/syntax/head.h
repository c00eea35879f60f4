// What the tokens before a '{' outside any function introduce.
#pragma once

#include <string>

#include "annotate/syntax/token.h"

namespace dft::annotate {

struct Head {
  enum class Kind { name_space, linkage, record, enumeration, function, unfinished };

  Kind kind = Kind::unfinished;  // the braces belong to an initialiser, and the declaration goes on
  Range name;                    // without its qualifiers; empty if there is none
  TokenIndex parameters = no_index;  // the '(' of a function
  bool nested_name = false;          // as in `int (*name(void))(int)` or `int PREFIX(name)(void)`
};

// `range` ends at the brace.
Head read_head(const Tokens& tokens, Range range);

// Past the '>' that closes the '<' at `at`; `at + 1` if nothing before `limit` does.
TokenIndex after_angles(const Tokens& tokens, TokenIndex at, TokenIndex limit);

}  // namespace dft::annotate
