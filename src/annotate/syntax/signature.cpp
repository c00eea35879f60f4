#include "annotate/syntax/signature.h"

#include <algorithm>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

std::string_view without_underscores(std::string_view word) {
  word.remove_prefix(std::min(word.find_first_not_of('_'), word.size()));
  return word.substr(0, word.find_last_not_of('_') + 1);
}

// `word` stands within `__attribute__((...))` or `[[...]]`.
Attributes attribute_named(std::string_view word) {
  if (word == "constructor" || word == "ifunc") return runs_before_main;
  if (word == "destructor") return runs_after_main;
  if (is_one_of(word, {"pure", "const", "naked", "interrupt"})) return has_no_effects;
  if (word == "always_inline") return is_inline;
  return word == "noreturn" ? never_returns : 0;
}

// Macros from headers that we cannot see still tell by their names: KOKKOS_INLINE_FUNCTION,
// FMT_CONSTEXPR.
Attributes attributes_in_macro_name(std::string_view name) {
  const bool forbids_inlining = contains(name, "NO_INLINE") || contains(name, "NOINLINE");
  const bool names_device = starts_with_any(name, {"KOKKOS_", "AMREX_GPU_"}) ||
                            ends_with(name, "_DEVICE") || ends_with(name, "_DEVICE_FUNC") ||
                            name == "SYCL_EXTERNAL";
  Attributes found = 0;
  if (contains(name, "NORETURN")) found |= never_returns;
  if (contains(name, "INLINE") && !forbids_inlining) found |= is_inline;
  if (contains(name, "CONSTEXPR")) found |= is_constexpr;
  if (names_device) found |= runs_on_device;
  return found;
}

Attributes specifier_named(std::string_view word) {
  if (word == "static") return is_static;
  if (is_one_of(word, {"inline", "__inline", "__inline__", "__forceinline"})) return is_inline;
  if (is_one_of(word, {"constexpr", "consteval"})) return is_constexpr;
  if (is_one_of(word, {"__device__", "__global__", "__kernel"})) return runs_on_device;
  if (is_one_of(word, {"_Noreturn", "noreturn", "__dead"})) return never_returns;
  return looks_like_macro(word) ? attributes_in_macro_name(word) : 0;
}

bool says_nothing_of_type(std::string_view word) {
  return is_one_of(word, {"typedef", "volatile", "register", "restrict", "__restrict",
                          "__restrict__", "static", "extern"});
}

// Matches the `outer` of `outer::name`.
bool is_qualifier(const Tokens& tokens, TokenIndex at) { return tokens[at + 1].is(Tok::scope); }

// Matches the `name` of `std::name`.
bool is_qualified_by_std(const Tokens& tokens, TokenIndex name) {
  return tokens[name - 2].is("std");
}

// Past `struct tag { ... }`, where the tag and the body are both optional.
TokenIndex after_class_specifier(const Tokens& tokens, TokenIndex key) {
  TokenIndex at = key + 1;
  if (tokens[at].is(Tok::name)) ++at;
  return tokens[at].is(Tok::open_brace) ? tokens.after(at) : at;
}

// Reads a token of a declaration that is not a name, such as `*` or `[10]`.
void read_punctuation(const Tokens& tokens, TokenIndex at, Declarator& declarator) {
  const Token& token = tokens[at];
  const TokenIndex pointer = name_of_function_pointer(tokens, at);
  if (pointer != no_index) declarator.name = tokens[pointer].text();
  if (token.is(Tok::ampersand)) declarator.type.is_reference = true;
  if (token.is(Tok::open_bracket)) declarator.type.is_array = true;
  if (!token.is(Tok::scope)) ++declarator.type.indirections;
}

// The first name that is no keyword is taken for the type, and the second for what is declared.
void read_word(const Tokens& tokens, TokenIndex at, Declarator& declarator) {
  const std::string_view word = tokens[at].text();
  TypeName& type = declarator.type;
  if (word == "const") {
    if (type.indirections == 0) type.is_const = true;
  } else if (is_one_of(word, {"unsigned", "signed", "int"})) {
    if (word == "unsigned") type.is_unsigned = true;
    if (type.base.empty()) type.base = "int";
  } else if (says_nothing_of_type(word) || is_qualifier(tokens, at)) {
    return;
  } else if (type.base.empty() || is_builtin_type(word)) {
    type.base = word;
    type.is_standard = is_qualified_by_std(tokens, at);
  } else if (declarator.name.empty()) {
    declarator.name = word;
  } else {
    // One of the names is a macro, and which is unknown.
    type.base = "?";
  }
}

// Finds `name` among the `int a; char *b;` that follow a K&R parameter list.
Declarator old_style_parameter(const Tokens& tokens, std::string_view name, Range declarations) {
  Declarator parameter{name, {"?"}};
  while (!declarations.empty()) {
    const TokenIndex semicolon =
        std::min(tokens.find_outside_brackets(declarations, Tok::semicolon), declarations.last);
    const Declarator declared = read_declarator(tokens, {declarations.first, semicolon});
    if (declared.name == name) parameter = declared;
    declarations.first = semicolon + 1;
  }
  return parameter;
}

}  // namespace

void Specifiers::add(const Tokens& tokens, Range range) {
  // Both `__attribute__((pure))` and `[[noreturn]]` have two brackets around the attribute.
  constexpr int attribute_depth = 2;
  int depth = 0;
  for (TokenIndex at = range.first; at < range.last; ++at) {
    const Token& token = tokens[at];
    if (token.opens()) ++depth;
    if (token.closes()) --depth;
    if (!token.is(Tok::name)) continue;
    const std::string_view word = token.text();
    const Attributes found =
        depth >= attribute_depth ? attribute_named(without_underscores(word)) : 0;
    attributes |= found | specifier_named(word);
    if (found == 0 && !is_builtin_type(word)) names.push_back(word);
  }
}

void Specifiers::add_head(const Tokens& tokens, Range range, const Head& head) {
  add(tokens, {range.first, head.name.first});
  const Range rest{tokens.after(head.parameters), range.last};
  const TokenIndex initialisers = tokens.find_outside_brackets(rest, Tok::colon);
  add(tokens, {rest.first, std::min(initialisers, rest.last)});
}

TokenIndex name_of_function_pointer(const Tokens& tokens, TokenIndex open) {
  return tokens[open].is(Tok::open_paren) && tokens[open + 1].is(Tok::star) ? open + 2 : no_index;
}

Declarator read_declarator(const Tokens& tokens, Range range) {
  Declarator declarator;
  TokenIndex at = range.first;
  while (at < range.last && !tokens[at].is(Tok::assign)) {
    const Token& token = tokens[at];
    if (!token.is(Tok::name)) {
      read_punctuation(tokens, at, declarator);
      at = tokens.after(at);
    } else if (is_operator_word(token.text())) {
      const TokenIndex operand = at + 1;
      at = tokens.after(operand);
    } else if (is_class_key(token.text())) {
      declarator.type.base = token.is("enum") ? "int" : "struct";
      at = after_class_specifier(tokens, at);
    } else {
      read_word(tokens, at, declarator);
      ++at;
    }
  }
  return declarator;
}

std::vector<Declarator> parameters_of(const Tokens& tokens, const Head& head, TokenIndex open_brace,
                                      bool old_style) {
  const Range declarations{tokens.after(head.parameters), open_brace};
  std::vector<Declarator> parameters;
  for (const Range range : tokens.split_at_commas(tokens.inside(head.parameters))) {
    const Token& first = tokens[range.first];
    if (range.size() == 1 && first.is("void")) break;
    parameters.push_back(old_style ? old_style_parameter(tokens, first.text(), declarations)
                                   : read_declarator(tokens, range));
  }
  return parameters;
}

}  // namespace dft::annotate
