// The part of Symbols that follows names through other names: macros through macros, exits through
// callers.
#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "annotate/model/symbols.h"
#include "annotate/syntax/expressions.h"

namespace dft::annotate {

// A name never returns if every definition of it says so, or ends by calling a name that never
// returns.
void Symbols::infer_never_returning(const Files& files) {
  std::vector<std::size_t> undecided(symbols_.size());
  std::unordered_map<const Symbol*, std::vector<std::pair<Symbol*, const Variant*>>> waiting_for;
  for (const auto& file : files) {
    for (const Function& function : file->functions) {
      if (function.has(never_returns)) continue;
      Symbol& symbol = intern(function.name);
      for (const Variant& variant : function.variants) {
        ++undecided[symbol.index];
        const Symbol* callee = find(variant.tokens[variant.final_call].text());
        if (callee != nullptr && callee->macros.empty())
          waiting_for[callee].emplace_back(&symbol, &variant);
      }
    }
  }
  const auto may_return = [this](const Token& token) {
    const Symbol* used = token.is(Tok::name) ? find(token.text()) : nullptr;
    return token.is(Tok::kw_return) || (used != nullptr && used->mentions_return);
  };
  std::vector<Symbol*> found;
  for (Symbol& symbol : symbols_) {
    const bool says_so =
        (symbol.traits & does_not_return) != 0 || (symbol.attributes & never_returns) != 0;
    const bool is_alone = symbol.functions.size() <= 1;
    if ((says_so && is_alone) ||
        (!symbol.functions.empty() && undecided[symbol.index] == 0 && !symbol.is_class)) {
      found.push_back(&symbol);
    }
  }
  while (!found.empty()) {
    Symbol* symbol = found.back();
    found.pop_back();
    if (std::exchange(symbol->never_returns, true)) continue;
    for (const auto& [caller, variant] : waiting_for[symbol]) {
      if (std::any_of(variant->tokens.begin(), variant->tokens.end(), may_return)) continue;
      if (is_hidden(variant->tokens, variant->final_call)) continue;
      if (--undecided[caller->index] == 0) found.push_back(caller);
    }
  }
}

void Symbols::summarise_macros() {
  std::vector<std::vector<Symbol*>> users(symbols_.size());
  std::vector<Symbol*> pending;
  for (Symbol& symbol : symbols_) {
    if (symbol.macros.empty()) continue;
    pending.push_back(&symbol);
    symbol.is_constant = symbol.functions.empty() && !symbol.is_declared && symbol.traits == 0;
    for (const Macro* macro : symbol.macros) {
      symbol.expands_to |= macro->attributes;
      symbol.is_constant &= !macro->takes_arguments && macro->body.first_unpaired() == no_index;
      for (const Token& token : macro->body) {
        const Symbol* used = token.is(Tok::name) ? find(token.text()) : nullptr;
        const bool is_macro = used != nullptr && !used->macros.empty();
        if (is_macro) users[used->index].push_back(&symbol);
        symbol.mentions_return |= token.is(Tok::kw_return);
        symbol.is_constant &=
            token.is(Tok::name)
                ? is_macro
                : !token.is_control() && !token.is(Tok::semicolon) && !token.is(Tok::open_brace);
      }
    }
  }
  while (!pending.empty()) {
    const Symbol& used = *pending.back();
    pending.pop_back();
    for (Symbol* user : users[used.index]) {
      const auto before = std::tuple(user->expands_to, user->mentions_return, user->is_constant);
      user->expands_to |= used.expands_to;
      user->mentions_return |= used.mentions_return;
      user->is_constant &= used.is_constant;
      if (before != std::tuple(user->expands_to, user->mentions_return, user->is_constant))
        pending.push_back(user);
    }
  }
}

}  // namespace dft::annotate
