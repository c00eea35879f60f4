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
  const TokenIndex first = use > farthest ? use - farthest : 0;
  for (TokenIndex at = tokens.find({first, use}, name); at != no_index;
       at = tokens.find({at + 1, use}, name)) {
    if (!is_call_and_no_declaration(tokens, at) && !is_member(tokens, at)) return at;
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

// void (*name)(int), char *(*name)(int) or Type (*name)(int) = value
bool declares_function_pointer(const Tokens& tokens, TokenIndex open) {
  TokenIndex type = open - 1;
  while (tokens[type].is(Tok::star)) --type;
  if (is_builtin_type(tokens[type].text())) return true;
  const TokenIndex parameters = tokens.after(open);
  return tokens[type].is(Tok::name) && tokens[tokens.after(parameters)].is(Tok::assign);
}

// (Type*) or (Type* const)
bool ends_like_pointer_type(const Token& last) {
  return last.is(Tok::star) ||
         is_one_of(last.text(), {"const", "volatile", "restrict", "__restrict", "__restrict__"});
}

// if (...), and so for the loops and switch
bool opens_condition(const Tokens& tokens, TokenIndex open) {
  const Token& keyword = tokens[open - 1];
  return keyword.is(Tok::kw_if) || keyword.is(Tok::kw_while) || keyword.is(Tok::kw_for) ||
         keyword.is(Tok::kw_switch);
}

// (*pointer), (object->field) or (object->*method)
bool is_parenthesised_callee(const Tokens& tokens, TokenIndex close) {
  const TokenIndex open = tokens.partner(close);
  const TokenIndex last = close - 1;
  const bool dereferences =
      tokens[open + 1].is(Tok::star) || is_member(tokens, last) || tokens[last - 1].is(Tok::star);
  return dereferences && !ends_like_pointer_type(tokens[last]) && !opens_condition(tokens, open) &&
         !declares_function_pointer(tokens, open);
}

// Whether the token ends the `new (place) scope::Type<T>*` that precedes `[n]`.
bool ends_type_after_new(const Tokens& tokens, TokenIndex last) {
  constexpr int most_steps = 16;
  TokenIndex at = last;
  for (int step = 0; step < most_steps; ++step) {
    const Token& token = tokens[at];
    // In C, `new` can be the name of a table.
    if (token.is("new")) return at != last;
    if (token.is(Tok::greater)) {
      at = skip_template_arguments_backwards(tokens, at);
    } else if (token.is(Tok::name) || token.is(Tok::scope) || token.is(Tok::star) ||
               token.is(Tok::close_paren)) {
      at = tokens.partner(at) - 1;
    } else {
      return false;
    }
  }
  return false;
}

// table[i] or table[i][j], but not `new Type[n]`, `operator[]`, `delete[]` or a lambda's `[&]`
bool is_subscripted_callee(const Tokens& tokens, TokenIndex close) {
  if (tokens[close - 1].is(Tok::open_bracket)) return false;
  TokenIndex table = close;
  while (tokens[table].is(Tok::close_bracket)) table = tokens.partner(table) - 1;
  if (!tokens[table].is(Tok::name) && !tokens[table].is(Tok::close_paren)) return false;
  return !ends_type_after_new(tokens, table);
}

// `Type name`, `Type*`, `Type&`, `Type::`, `<Type>` or `new Type`, but not `name UNUSED`
bool is_used_as_type(const Tokens& tokens, TokenIndex name) {
  const Token& next = tokens[name + 1];
  if (next.is(Tok::name)) return !looks_like_macro(next.text()) && !starts_with(next.text(), "__");
  return next.is(Tok::star) || next.is(Tok::ampersand) || next.is(Tok::scope) ||
         next.is(Tok::greater) || tokens[name - 1].is("new");
}

// Type name(arguments)
bool declares_object(const Tokens& tokens, TokenIndex name) {
  const Token& before = tokens[name - 1];
  return before.is(Tok::name) && !looks_like_macro(before.text()) &&
         !is_one_of(before.text(),
                    {"throw", "co_await", "co_return", "co_yield", "not", "and", "or"});
}

// The `name` of `: name(x), other{y} {` in a constructor.
bool initialises_member(const Tokens& tokens, TokenIndex name) {
  if (!tokens[name - 1].is(Tok::colon) && !tokens[name - 1].is(Tok::comma)) return false;
  // This bound keeps the time linear in a long list of calls.
  constexpr int most_members = 200;
  TokenIndex member = name;
  for (int count = 0; count < most_members && tokens[member + 1].opens(); ++count) {
    const TokenIndex next = tokens.after(member + 1);
    if (!tokens[next].is(Tok::comma)) return tokens[next].is(Tok::open_brace);
    member = next + 1;
  }
  return false;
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
  if (is_operator_word(word) || is_builtin_type(word) || qualifier_of(tokens, name)) return false;
  if (is_one_of(word, {"new", "delete", "operator", "catch", "constexpr", "typeid"})) return false;
  const TokenIndex declaration = find_declaration(tokens, name);
  return declaration != no_index && !is_used_as_type(tokens, declaration) &&
         !declares_object(tokens, name) && !initialises_member(tokens, name);
}

bool has_unevaluated_operand(std::string_view word) {
  return is_one_of(word, {"sizeof", "decltype", "typeof", "__typeof", "__typeof__", "alignof",
                          "_Alignof", "noexcept"});
}

std::optional<std::string_view> field_of_called_expression(const Tokens& tokens, Range range,
                                                           TokenIndex close) {
  const TokenIndex arguments = close + 1;
  if (!tokens[arguments].is(Tok::open_paren)) return std::nullopt;
  if (tokens[close].is(Tok::close_bracket) && is_subscripted_callee(tokens, close)) return "";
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
  if (tokens[before].is(Tok::less)) {
    return is_one_of(tokens[before - 1].text(), {"make_unique", "make_shared"});
  }
  const TokenIndex object = after_template_arguments(tokens, type, range.last);
  if (object >= range.last || !tokens[object].is(Tok::name)) return false;
  if (is_one_of(tokens[before].text(), {"extern", "typedef"})) return false;
  const Token& next = tokens[object + 1];
  return next.is(Tok::semicolon) || next.is(Tok::open_paren) || next.is(Tok::open_brace);
}

}  // namespace dft::annotate
