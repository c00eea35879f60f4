#include "annotate/syntax/signature.h"

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

std::string_view without_underscores(std::string_view word) {
  word.remove_prefix(std::min(word.find_first_not_of('_'), word.size()));
  return word.substr(0, word.find_last_not_of('_') + 1);
}

Attributes attribute_named(std::string_view word) {
  if (word == "constructor" || word == "ifunc") return runs_before_main;
  if (word == "destructor") return runs_after_main;
  if (is_one_of(word, {"pure", "const", "naked", "interrupt"})) return has_no_effects;
  if (word == "always_inline") return is_inline;
  return word == "noreturn" ? never_returns : 0;
}

// Macros from headers that we cannot see still tell by their names: KOKKOS_INLINE_FUNCTION,
// FMT_CONSTEXPR.
Attributes specifier_named(std::string_view word) {
  if (word == "static") return is_static;
  if (is_one_of(word, {"inline", "__inline", "__inline__", "__forceinline"})) return is_inline;
  if (is_one_of(word, {"constexpr", "consteval"})) return is_constexpr;
  if (is_one_of(word, {"__device__", "__global__", "__kernel"})) return runs_on_device;
  if (is_one_of(word, {"_Noreturn", "noreturn", "__dead"})) return never_returns;
  if (!looks_like_macro(word)) return 0;
  Attributes found = contains(word, "NORETURN") ? never_returns : 0;
  if (contains(word, "INLINE") && !contains(word, "NO_INLINE") && !contains(word, "NOINLINE"))
    found |= is_inline;
  if (contains(word, "CONSTEXPR")) found |= is_constexpr;
  if (starts_with_any(word, {"KOKKOS_", "AMREX_GPU_"}) || ends_with(word, "_DEVICE") ||
      ends_with(word, "_DEVICE_FUNC") || word == "SYCL_EXTERNAL") {
    found |= runs_on_device;
  }
  return found;
}

}  // namespace

void Specifiers::add(const Token* tokens, std::size_t count) {
  int depth = 0;
  for (const Token* token = tokens; token != tokens + count; ++token) {
    if (token->opens()) ++depth;
    if (token->closes()) --depth;
    if (!token->is(Tok::name)) continue;
    const Attributes found = depth >= 2 ? attribute_named(without_underscores(token->text())) : 0;
    attributes |= found | specifier_named(token->text());
    if (found == 0 && !is_builtin_type(token->text())) names.push_back(token->text());
  }
}

void Specifiers::add_head(const Tokens& tokens, Range range, const Head& head) {
  add(&tokens[range.first], head.name.first - range.first);
  const TokenIndex after = std::min(tokens.after(head.parameters), range.last);
  const TokenIndex initialisers =
      std::min(tokens.find_outside_brackets({after, range.last}, Tok::colon), range.last);
  add(&tokens[after], initialisers - after);
}

Declarator read_declarator(const Tokens& tokens, Range range) {
  Declarator found;
  TypeName& type = found.type;
  for (TokenIndex at = range.first; at < range.last && !tokens[at].is(Tok::assign);
       at = tokens.after(at)) {
    const std::string_view word = tokens[at].text();
    if (!tokens[at].is(Tok::name)) {
      if (tokens[at].is(Tok::open_paren) && tokens[at + 1].is(Tok::star))
        found.name = tokens[at + 2].text();
      type.is_reference |= tokens[at].is(Tok::ampersand);
      type.is_array |= tokens[at].is(Tok::open_bracket);
      if (!tokens[at].is(Tok::scope)) ++type.indirections;
    } else if (is_operator_word(word)) {
      ++at;
    } else if (word == "const") {
      type.is_const |= type.indirections == 0;
    } else if (is_class_key(word)) {
      type.base = word == "enum" ? "int" : "struct";
      if (tokens[at + 1].is(Tok::name)) ++at;
      if (tokens[at + 1].is(Tok::open_brace)) ++at;
    } else if (word == "unsigned" || word == "signed" || word == "int") {
      type.is_unsigned |= word == "unsigned";
      if (type.base.empty()) type.base = "int";
    } else if (is_one_of(word, {"typedef", "volatile", "register", "restrict", "__restrict",
                                "__restrict__", "static", "extern"}) ||
               tokens[at + 1].is(Tok::scope)) {
      continue;
    } else if (is_builtin_type(word) || type.base.empty()) {
      type.base = word;
      type.is_standard = tokens[at - 2].is("std");
    } else if (found.name.empty()) {
      found.name = word;
    } else {
      type.base = "?";  // One of the names is a macro, and which is unknown.
    }
  }
  return found;
}

std::vector<Declarator> parameters_of(const Tokens& tokens, const Head& head, TokenIndex open_brace,
                                      bool old_style) {
  std::vector<Declarator> parameters;
  for (const Range range : tokens.split_at_commas(tokens.inside(head.parameters))) {
    if (range.size() == 1 && tokens[range.first].is("void")) break;
    if (!old_style) {
      parameters.push_back(read_declarator(tokens, range));
      continue;
    }
    parameters.push_back({tokens[range.first].text(), {"?"}});
    for (TokenIndex at = tokens.after(head.parameters); at < open_brace;) {
      const TokenIndex end =
          std::min(tokens.find_outside_brackets({at, open_brace}, Tok::semicolon), open_brace);
      const Declarator declared = read_declarator(tokens, {at, end});
      if (declared.name == parameters.back().name) parameters.back() = declared;
      at = end + 1;
    }
  }
  return parameters;
}

}  // namespace dft::annotate
