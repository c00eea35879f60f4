// Reads the specifiers of a function, and the name and type in a declaration. It goes by keywords
// and by the order of names. Macros and typedefs are left for project/symbols.h to resolve, and a
// type is described only as far as tags and rules need it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "annotate/syntax/head.h"

namespace dft::annotate {

using Attributes = std::uint16_t;
enum Attribute : Attributes {
  is_static = 1 << 0,
  is_inline = 1 << 1,
  is_constexpr = 1 << 2,
  runs_on_device = 1 << 3,
  runs_before_main = 1 << 4,
  runs_after_main = 1 << 5,
  never_returns = 1 << 6,
  has_no_effects = 1 << 7,  // pure, const or naked: the compiler relies on it
};

struct Specifiers {
  Attributes attributes = 0;
  std::vector<std::string_view> names;  // any of them may be a macro that adds more

  void add(const Tokens& tokens, Range range);
  // Adds those before the name and after the parameters. `range` is the whole head.
  void add_head(const Tokens& tokens, Range range, const Head& head);
};

struct TypeName {
  // "long" for unsigned long int, "int" for an enum, "struct" for any record, "?" if unknown.
  std::string_view base;
  bool is_unsigned = false;
  bool is_const = false;
  bool is_reference = false;
  bool is_standard = false;  // std::
  bool is_array = false;
  int indirections = 0;  // stars, arrays, references and function declarators
};

struct Declarator {
  std::string_view name;
  TypeName type;
};

// The `name` of `(*name)(int)`, given the first parenthesis; no_index for anything else.
TokenIndex name_of_function_pointer(const Tokens& tokens, TokenIndex open);

// Reads `const char *name`. The name is empty if there is none.
Declarator read_declarator(const Tokens& tokens, Range range);

// The types of K&R parameters (`old_style`) are read from the declarations before `open_brace`.
std::vector<Declarator> parameters_of(const Tokens& tokens, const Head& head, TokenIndex open_brace,
                                      bool old_style);

}  // namespace dft::annotate
