// Splits a file into tokens and preprocessor directives, in one pass. Any bytes are accepted. Line
// continuations, raw strings and all three kinds of line break are read as a compiler reads them.
// Nothing is expanded, and trigraphs and digraphs are not translated.
#pragma once

#include <forward_list>
#include <string>
#include <string_view>
#include <utility>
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
  bool continues_group() const { return name == "else" || starts_with(name, "elif"); }
  bool closes_group() const { return name == "endif"; }
};

struct Comment {
  std::string_view text;
  Offset begin = 0;
};

// All that the lexer finds besides the tokens of the code.
struct Lexed {
  std::vector<Directive> directives;
  // The comments that contain "dft-annotate:".
  std::vector<Comment> tool_comments;
  // Holds the text of the tokens that a line continuation splits.
  std::forward_list<std::string> split_spellings;
};

// The result points into `text`, which must be at most max_file_size bytes. Its second part holds
// the tokens of the code, of all #if arms. They are apart so that a caller can free them early.
std::pair<Lexed, std::vector<Token>> lex(std::string_view text);

}  // namespace dft::annotate
