// A head is the run of tokens before a '{' that stands outside any function. This finds out whether
// it introduces a function, a class or a namespace, and with which name. It goes by the shape of
// the tokens alone: it expands no macro, and does not know which names are types.
#pragma once

#include "annotate/syntax/token.h"

namespace dft::annotate {

struct Head {
  enum class Kind {
    name_space,
    linkage,  // extern "C"
    record,
    enumeration,
    function,
    unfinished,  // the braces belong to an initialiser, and the declaration goes on
  };

  Kind kind = Kind::unfinished;
  Range name;                        // without its qualifiers; empty if there is none
  TokenIndex parameters = no_index;  // the '(' of a function
  bool nested_name = false;          // as in `int (*name(void))(int)` or `int PREFIX(name)(void)`
};

// `range` ends at the brace.
Head read_head(const Tokens& tokens, Range range);

// Matches `CAPITALS(`.
bool is_macro_call(const Tokens& tokens, TokenIndex at);

// Past the '>' that closes the '<' at `at`; `at + 1` if nothing before `limit` does.
TokenIndex after_angles(const Tokens& tokens, TokenIndex at, TokenIndex limit);

}  // namespace dft::annotate
