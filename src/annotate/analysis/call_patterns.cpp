#include "annotate/analysis/call_patterns.h"

#include <string>

#include "annotate/syntax/head.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

// name(x), but not the declarations `Type name(x)` and `Type<T> name(x)`
bool is_call_and_no_declaration(const Tokens& tokens, TokenIndex name) {
  const Token& before = tokens[name - 1];
  return tokens.is_call(name) && !before.is(Tok::name) && !before.is(Tok::greater);
}

// Where a parameter or local variable with the name at `use` is declared, which is taken to be its
// first mention; no_index if there is none.
TokenIndex find_declaration(const Tokens& tokens, TokenIndex use) {
  // This bound keeps the time linear in a very long function.
  constexpr TokenIndex farthest = 2000;
  const std::string_view name = tokens[use].text();
  for (TokenIndex at = use > farthest ? use - farthest : 0; at < use; ++at) {
    if (tokens[at].is(name) && !is_call_and_no_declaration(tokens, at) && !is_member(tokens, at))
      return at;
  }
  return no_index;
}

// The `vector` of `vector<pair<A, B>>`, given its last token.
TokenIndex skip_template_arguments_backwards(const Tokens& tokens, TokenIndex last) {
  TokenIndex at = last;
  int depth = 0;
  while (tokens[at].is(Tok::greater) || (depth > 0 && at != no_index)) {
    if (tokens[at].is(Tok::greater)) ++depth;
    if (tokens[at].is(Tok::less)) --depth;
    --at;
  }
  return at;
}

struct DeclaredClass {
  std::string_view name;  // empty if it is not known
  bool is_pointer = false;
};

// The `Class` of `Class<T> const* variable`, or the `std` of `std::string& variable`.
DeclaredClass class_in_declaration(const Tokens& tokens, TokenIndex variable) {
  bool is_pointer = false;
  TokenIndex at = variable - 1;
  while (tokens[at].is(Tok::star) || tokens[at].is(Tok::ampersand) || tokens[at].is("const")) {
    is_pointer |= tokens[at].is(Tok::star);
    --at;
  }
  at = skip_template_arguments_backwards(tokens, at);
  if (!tokens[at].is(Tok::name) || tokens[at].is("auto")) return {};
  const Token& qualifier = tokens[at - 2];
  return {qualifier.is("std") ? qualifier.text() : tokens[at].text(), is_pointer};
}

// The first token of `(handler_type) &scope::name`.
TokenIndex start_of_operand(const Tokens& tokens, TokenIndex name) {
  TokenIndex at = name;
  while (tokens[at - 1].is(Tok::scope) && tokens[at - 2].is(Tok::name)) at -= 2;
  if (tokens[at - 1].is(Tok::ampersand)) --at;
  const bool has_cast = tokens[at - 1].is(Tok::close_paren);
  return has_cast ? tokens.partner(at - 1) : at;
}

// (*pointer), (object->field) or (object->*method), but not the cast (Type*)
bool is_parenthesised_callee(const Tokens& tokens, TokenIndex close) {
  const TokenIndex last = close - 1;
  if (tokens[last].is(Tok::star)) return false;
  const Token& first = tokens[tokens.inside(tokens.partner(close)).first];
  return first.is(Tok::star) || is_member(tokens, last) || tokens[last - 1].is(Tok::star);
}

}  // namespace

std::uint16_t count_arguments(const Tokens& tokens, TokenIndex callee) {
  return static_cast<std::uint16_t>(tokens.split_at_commas(arguments_of(tokens, callee)).size());
}

std::optional<std::string_view> qualifier_of(const Tokens& tokens, TokenIndex name) {
  if (!tokens[name - 1].is(Tok::scope)) return std::nullopt;
  const Token& scope = tokens[name - 2];
  if (scope.is(Tok::name)) return scope.text();
  return scope.is(Tok::greater) ? "?" : "";
}

std::string_view class_of_object(const Tokens& tokens, TokenIndex method) {
  const Token& selector = tokens[method - 1];
  const TokenIndex object = method - 2;
  if (!tokens[object].is(Tok::name) || is_member(tokens, object)) return {};
  const TokenIndex declaration = find_declaration(tokens, object);
  if (declaration == no_index) return {};
  const DeclaredClass declared = class_in_declaration(tokens, declaration);
  // An arrow on what is no pointer leads to another class, as with smart pointers and iterators.
  return declared.is_pointer == selector.is(Tok::arrow) ? declared.name : std::string_view();
}

bool calls_local_variable(const Tokens& tokens, TokenIndex name) {
  const std::string_view word = tokens[name].text();
  return !is_operator_word(word) && !is_builtin_type(word) &&
         find_declaration(tokens, name) != no_index;
}

std::optional<std::string_view> field_of_called_expression(const Tokens& tokens, Range range,
                                                           TokenIndex close) {
  const TokenIndex arguments = close + 1;
  if (!tokens[arguments].is(Tok::open_paren)) return std::nullopt;
  if (tokens[close].is(Tok::close_bracket)) return "";
  if (!tokens[close].is(Tok::close_paren) || arguments >= range.last) return std::nullopt;
  if (!is_parenthesised_callee(tokens, close)) return std::nullopt;
  const TokenIndex last = close - 1;
  return is_member(tokens, last) ? tokens[last].text() : "";
}

bool is_whole_operand(const Tokens& tokens, Range range, TokenIndex name) {
  const Token& before = tokens[name - 1];
  const Token& next = tokens[name + 1];
  const bool follows_type = before.is(Tok::name) && name > range.first;
  if (follows_type || before.is(Tok::star)) return false;
  return next.is(Tok::comma) || next.is(Tok::semicolon) || next.is(Tok::colon) || next.closes() ||
         next.is(Tok::less) || next.is(Tok::none);
}

std::optional<std::string_view> field_assigned_from(const Tokens& tokens, TokenIndex name) {
  const TokenIndex sign = start_of_operand(tokens, name) - 1;
  const TokenIndex field = sign - 1;
  if (!tokens[sign].is(Tok::assign) || !is_member(tokens, field)) return std::nullopt;
  return tokens[field].text();
}

TokenIndex call_taking(const Tokens& tokens, Range range, TokenIndex name) {
  // This bound keeps the time linear in a long table of functions.
  constexpr int most_steps = 24;
  TokenIndex passed = start_of_operand(tokens, name);
  for (int step = 0; step < most_steps && passed > range.first; ++step) {
    const TokenIndex at = passed - 1;
    if (tokens[at].opens()) return tokens.is_call(at - 1) ? at - 1 : no_index;
    passed = tokens.partner(at);
  }
  return no_index;
}

bool installs_signal_handler(const Tokens& tokens, TokenIndex callee) {
  const std::string name = to_lower(tokens[callee].text());
  if (!contains(name, "sig") && !contains(name, "handler") && !contains(name, "trap")) return false;
  const Range arguments = arguments_of(tokens, callee);
  for (TokenIndex at = arguments.first; at < arguments.last; at = tokens.after(at)) {
    if (starts_with(tokens[at].text(), "SIG") && looks_like_macro(tokens[at].text())) return true;
  }
  return false;
}

bool may_make_object(const Tokens& tokens, TokenIndex type) {
  const Token& next = tokens[type + 1];
  return !next.is(Tok::star) && !next.is(Tok::ampersand) && !next.is(Tok::scope);
}

TokenIndex after_template_arguments(const Tokens& tokens, TokenIndex name, TokenIndex limit) {
  const TokenIndex next = name + 1;
  return tokens[next].is(Tok::less) ? after_angles(tokens, next, limit) : next;
}

bool constructs_object(const Tokens& tokens, Range range, TokenIndex type) {
  const TokenIndex before = start_of_operand(tokens, type) - 1;
  if (tokens[before].is(Tok::less))
    return is_one_of(tokens[before - 1].text(), {"make_unique", "make_shared"});
  const TokenIndex object = after_template_arguments(tokens, type, range.last);
  if (object >= range.last || !tokens[object].is(Tok::name)) return false;
  if (is_one_of(tokens[before].text(), {"extern", "typedef"})) return false;
  const Token& next = tokens[object + 1];
  return next.is(Tok::semicolon) || next.is(Tok::open_paren) || next.is(Tok::open_brace);
}

}  // namespace dft::annotate
