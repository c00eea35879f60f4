// Cuts one configuration of a file into function definitions and other declarations.
//
// A declaration ends at a semicolon. At each '{' on the way, the head before it tells whether a
// function, a class or a namespace begins. Classes and namespaces are outlined in turn, and the
// body of a function is searched for local classes only. A function that a macro's expansion
// defines is not found, unless its body stands in the file, as in `TEST(a, b) { ... }`.
#pragma once

#include <string_view>
#include <utility>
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
  Range tokens;            // without the semicolon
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
