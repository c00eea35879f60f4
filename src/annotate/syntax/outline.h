// The function definitions and other declarations of one configuration.
#pragma once

#include <string>
#include <vector>

#include "annotate/syntax/head.h"

namespace dft::annotate {

struct Definition {
  Range tokens;  // from the first specifier to past the closing brace
  Head head;
  TokenIndex open_brace = 0;
  std::string_view owner;  // the class or namespace that it is written in or qualified with
  bool in_class = false;
  bool old_style = false;  // K&R parameters
};

struct Declaration {
  Range tokens;            // without the semicolon, and without the body of a class
  std::string_view owner;  // the class of a member
  bool in_class = false;
  bool in_namespace = false;
  bool lists_bases = false;  // of the class `owner`
};

struct Outline {
  std::vector<Definition> definitions;
  std::vector<Declaration> declarations;
  std::vector<std::pair<Offset, Offset>> enclosed;  // byte ranges of whole top-level constructs
};

Outline outline_of(const Tokens& tokens, bool is_cpp);

}  // namespace dft::annotate
