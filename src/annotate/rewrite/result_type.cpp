#include "annotate/rewrite/result_type.h"

#include <algorithm>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

// Whether the tokens from `at` begin with something that is no part of a type; then `at` moves past
// it.
bool skip_specifier(const Tokens& tokens, Index& at, const Symbols& symbols, int depth) {
  const std::string_view word = tokens[at].text();
  if (is_one_of(word, {"__attribute__", "__declspec"}) && tokens.is_call(at)) {
    at = tokens.after(at + 1);
    return true;
  }
  const Symbol* symbol = depth < 4 && tokens[at].is(Tok::name) ? symbols.find(word) : nullptr;
  const auto is_specifier_macro = [&](const Macro* macro) {
    const Tokens& body = macro->body;
    Index inner = 0;
    while (inner < body.size() && skip_specifier(body, inner, symbols, depth + 1)) continue;
    return !macro->takes_arguments && inner == body.size();
  };
  if (!is_one_of(word, {"static", "extern", "inline", "__inline", "__inline__", "_Noreturn"}) &&
      (symbol == nullptr || symbol->macros.empty() ||
       !std::all_of(symbol->macros.begin(), symbol->macros.end(), is_specifier_macro))) {
    return false;
  }
  ++at;
  return true;
}

// A parameter or local can take the type's name, as in `node *node`.
bool is_shadowed(const Variant& variant, std::string_view type) {
  const Tokens& tokens = variant.tokens;
  for (Index at = tokens.find({variant.head.parameters, tokens.size()}, type); at != no_index;
       at = tokens.find({at + 1, tokens.size()}, type)) {
    const Token& before = tokens[at - 1];
    const Token& next = tokens[at + 1];
    const bool is_declared = next.is(Tok::assign) || next.is(Tok::semicolon) ||
                             next.is(Tok::comma) || next.is(Tok::open_bracket) ||
                             (next.closes() && (before.is(Tok::star) || before.is(Tok::name)));
    if (is_declared && !before.selects_member()) return true;
  }
  return false;
}

std::string result_type_in(const Variant& variant, const Symbols& symbols) {
  if (variant.head.nested_name) return {};
  const Tokens& tokens = variant.tokens;
  std::string type;
  int names = 0;
  bool has_builtin = false;
  for (Index at = 0; at < variant.head.name.first;) {
    if (skip_specifier(tokens, at, symbols, 0)) continue;
    const std::string_view word = tokens[at].text();
    if (!tokens[at].is(Tok::name) && !tokens[at].is(Tok::star)) return {};
    if (is_builtin_type(word)) {
      if (word == "auto") return {};
      has_builtin |= word != "const" && word != "volatile";
    } else if (tokens[at].is(Tok::name) && !is_class_key(word)) {
      const Symbol* symbol = symbols.find(word);
      const bool may_be_void =
          symbol != nullptr &&
          std::any_of(symbol->aliases.begin(), symbol->aliases.end(),
                      [](auto& alias) { return alias.base == "void" && alias.indirections == 0; });
      const bool may_be_macro = symbol == nullptr || symbol->aliases.empty()
                                    ? looks_like_macro(word) && word != "FILE"
                                    : false;
      if (may_be_void || may_be_macro || (symbol != nullptr && !symbol->macros.empty())) return {};
      if (!is_class_key(tokens[at - 1].text()) && is_shadowed(variant, word)) return {};
      ++names;
    }
    if (!type.empty() && !ends_with(type, "*")) type += ' ';
    type += word;
    ++at;
  }
  return names + (has_builtin ? 1 : 0) == 1 ? type : "";
}

}  // namespace

std::string result_type_of(const Function& function, const Symbols& symbols) {
  const std::string type = result_type_in(function.variants.front(), symbols);
  const bool agree =
      std::all_of(function.variants.begin() + 1, function.variants.end(),
                  [&](const Variant& variant) { return result_type_in(variant, symbols) == type; });
  return agree ? type : "";
}

}  // namespace dft::annotate
