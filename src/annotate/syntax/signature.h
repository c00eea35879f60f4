// What a function's head says: its specifiers and its parameters.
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

  void add(const Token* tokens, std::size_t count);
  // Those around the name and the parameters of a head.
  void add_head(const Tokens& tokens, Range range, const Head& head);
};

struct TypeName {
  std::string_view
      base;  // "long" for unsigned long int, "int" for an enum, "struct" for any record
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

// Reads `const char *name`. The name is empty if there is none.
Declarator read_declarator(const Tokens& tokens, Range range);

std::vector<Declarator> parameters_of(const Tokens& tokens, const Head& head, TokenIndex open_brace,
                                      bool old_style);

}  // namespace dft::annotate
