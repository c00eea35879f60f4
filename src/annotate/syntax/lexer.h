// Splits a file into tokens and preprocessor directives. Any bytes are accepted.
#pragma once

#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

#include "annotate/syntax/token.h"

namespace dft::annotate {

struct Directive {
  std::string_view name;        // "include", "ifdef", ...
  std::vector<Token> operands;  // what follows the name
  Offset begin = 0;             // of the '#'
  Offset end = 0;               // past its last line end
  TokenIndex next_token = 0;    // the first token of code after it

  bool opens_group() const { return name == "if" || name == "ifdef" || name == "ifndef"; }
  bool continues_group() const { return name == "else" || name.substr(0, 4) == "elif"; }
  bool closes_group() const { return name == "endif"; }
};

struct Comment {
  std::string_view text;
  Offset begin = 0;
};

struct Lexed {
  std::vector<Directive> directives;
  std::vector<Comment> tool_comments;              // those that contain "dft-annotate:"
  std::forward_list<std::string> split_spellings;  // of the tokens that a line continuation splits
};

// The result points into `text`, which must be at most max_file_size bytes. The tokens of the code,
// in every #if arm, come apart from the rest, because they are most of the memory and are not
// needed for long.
std::pair<Lexed, std::vector<Token>> lex(std::string_view text);

}  // namespace dft::annotate
