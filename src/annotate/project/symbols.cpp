#include "annotate/project/symbols.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "annotate/syntax/expressions.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

constexpr int deepest_alias = 6;

bool is_in_shared_file(const MacroInFile& macro) { return macro.file->is_shared(); }

bool same_definition(const Macro& left, const Macro& right) {
  return left.takes_arguments == right.takes_arguments &&
         std::equal(left.body.begin(), left.body.end(), right.body.begin(), right.body.end(),
                    [](const Token& a, const Token& b) { return a.text() == b.text(); });
}

// Not `int name[8]` or `Real name = 3e-17`. Beside those, `name(i)` means something else.
bool may_be_called(const Tokens& declaration) {
  const Range all{0, declaration.size()};
  if (read_declarator(declaration, all).type.is_array) return false;
  const TokenIndex sign = declaration.find_outside_brackets(all, Tok::assign);
  if (sign == no_index) return true;
  const Token& value = declaration[sign + 1];
  return !value.is(Tok::number) || value.is("0");
}

}  // namespace

Symbols::Symbols(const Files& files) {
  for (const auto& [name, traits] : library_functions()) intern(name).traits |= traits;
  for (const auto& file : files) add_file(*file);
  for (Symbol& symbol : symbols_) {
    if (symbol.macros.size() < 2) continue;
    std::stable_partition(symbol.macros.begin(), symbol.macros.end(), is_in_shared_file);
  }
  summarise_macros();
  for (const auto& file : files) {
    for (const Prototype& prototype : file->parsed->prototypes)
      intern(prototype.name).attributes |= resolve(prototype.specifiers);
  }
  infer_never_returning(files);
}

Attributes Symbols::attributes_of(const ParsedFunction& function) const {
  // Prototypes are merged by name, so only what errs on the safe side is taken from them.
  const Symbol& symbol = *find(function.name);
  const Attributes by_name =
      (symbol.attributes | symbol.expands_to) & ~(is_static | is_inline | never_returns);
  return by_name | resolve(function.specifiers);
}

Symbol& Symbols::intern(std::string_view name) {
  Symbol*& symbol = by_name_[name];
  if (symbol == nullptr) {
    symbol = &symbols_.emplace_back();
    symbol->name = name;
    symbol->index = static_cast<SymbolIndex>(symbols_.size() - 1);
  }
  return *symbol;
}

void Symbols::add_file(const SourceFile& file) {
  for (const Function& function : file.functions) {
    Symbol& symbol = intern(function.name);
    symbol.functions.push_back(&function);
    // A program's own `err` or `daemon` is not the library's.
    if (function.owner.empty())
      symbol.traits &= is_used_by_tracer | any_io | takes_path | moves_memory;
    const bool is_implicit =
        starts_with(function.name, "~") || starts_with(function.name, "operator");
    if (file.is_cpp() && !function.owner.empty() && (is_implicit || function.is_constructor())) {
      Symbol& owner = intern(function.owner);
      owner.is_class = true;
      if (is_implicit) owner.functions.push_back(&function);
    }
  }
  for (const Macro& macro : file.parsed->macros) {
    std::vector<MacroInFile>& known = intern(macro.name).macros;
    constexpr std::size_t most_compared = 16;
    const bool repeats =
        std::any_of(known.begin(), known.begin() + std::min(known.size(), most_compared),
                    [&](const MacroInFile& other) {
                      return (other.file->is_shared() || other.file == &file) &&
                             same_definition(*other.macro, macro);
                    });
    if (!repeats) known.push_back({&macro, &file});
  }
  for (const Prototype& prototype : file.parsed->prototypes) {
    intern(prototype.name).is_declared = true;
    if (!prototype.owner.empty()) intern(prototype.owner).is_class = true;
  }
  for (const TypeAlias& alias : file.parsed->aliases)
    intern(alias.name).aliases.push_back(alias.type);
  for (const Variable& variable : file.parsed->variables) {
    if (variable.kind >= Variable::Kind::member) {
      intern(variable.owner).is_class = true;
    } else if (variable.kind == Variable::Kind::global) {
      intern(variable.name).is_variable |= may_be_called(variable.tokens);
    }
  }
}

std::vector<MacroInFile> Symbols::macros_for(const Symbol& symbol, const SourceFile& file) {
  const auto& all = symbol.macros;
  const auto unshared = std::partition_point(all.begin(), all.end(), is_in_shared_file);
  std::vector<MacroInFile> visible(all.begin(), unshared);
  auto own = std::partition_point(unshared, all.end(),
                                  [&](auto& each) { return each.file->position < file.position; });
  for (; own != all.end() && own->file == &file; ++own) visible.push_back(*own);
  // A file that is included can use what its includer defined.
  return visible.empty() && file.is_shared() ? symbol.macros : visible;
}

Attributes Symbols::resolve(const Specifiers& specifiers) const {
  Attributes attributes = specifiers.attributes;
  for (const std::string_view name : specifiers.names) {
    if (const Symbol* symbol = find(name)) attributes |= symbol->expands_to;
  }
  return attributes;
}

Traits Symbols::traits_of_sole_call(const Body& body, StatementIndex statement) const {
  const TokenIndex callee = body.sole_call(statement);
  const Symbol* symbol = body.tokens.is_call(callee) ? find(body.tokens[callee].text()) : nullptr;
  return symbol != nullptr && symbol->macros.empty() ? symbol->traits : 0;
}

Width Symbols::width_of(const TypeName& type, int depth) const {
  if (type.indirections > 0 || depth > deepest_alias) return Width::not_integer;
  if (type.base == "int") return type.is_unsigned ? Width::unsigned_int : Width::fits_int;
  if (type.base == "uint32_t" || type.base == "mode_t") return Width::unsigned_int;
  if (is_one_of(type.base, {"short", "char", "int32_t", "int16_t", "uint16_t", "int8_t", "uint8_t",
                            "pid_t"})) {
    return Width::fits_int;
  }
  if (is_one_of(type.base,
                {"long", "size_t", "ssize_t", "off_t", "off64_t", "loff_t", "int64_t", "uint64_t",
                 "ptrdiff_t", "intmax_t", "uintmax_t", "MPI_Offset", "MPI_Aint", "MPI_Count",
                 "hsize_t", "hid_t", "streamsize", "streamoff"})) {
    return Width::wider_than_int;
  }
  const Symbol* symbol = find(type.base);
  if (symbol == nullptr || symbol->aliases.empty() || !symbol->macros.empty())
    return Width::not_integer;
  Width widest = Width::fits_int;
  for (const TypeName& alias : symbol->aliases) {
    const Width width = alias.base == type.base ? Width::not_integer : width_of(alias, depth + 1);
    if (width == Width::not_integer) return width;
    widest = std::max(widest, width);
  }
  return widest;
}

// A name never returns if every definition of it says so, or ends by calling a name that never
// returns.
void Symbols::infer_never_returning(const Files& files) {
  std::vector<std::size_t> undecided(symbols_.size());
  std::unordered_map<const Symbol*, std::vector<std::pair<Symbol*, const VariantTokens*>>>
      waiting_for;
  for (const auto& file : files) {
    for (const ParsedFunction& function : file->parsed->functions) {
      if ((resolve(function.specifiers) & never_returns) != 0) continue;
      Symbol& symbol = intern(function.name);
      for (const VariantTokens& variant : function.variants) {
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
    for (const auto& [macro, home] : symbol.macros) {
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
