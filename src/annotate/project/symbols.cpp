#include "annotate/project/symbols.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "annotate/syntax/expressions.h"

namespace dft::annotate {
namespace {

bool is_in_shared_file(const MacroInFile& macro) { return macro.file->is_shared(); }

bool same_definition(const Macro& left, const Macro& right) {
  return left.takes_arguments == right.takes_arguments &&
         std::equal(left.body.begin(), left.body.end(), right.body.begin(), right.body.end(),
                    [](const Token& a, const Token& b) { return a.text() == b.text(); });
}

// Not `int name[8]` or `Real name = 3e-17`. Beside those, `name(i)` means something else.
bool may_be_called(const Variable& global) {
  if (global.is_array) return false;
  const Tokens& declaration = global.tokens;
  const TokenIndex sign = declaration.find_outside_brackets({0, declaration.size()}, Tok::assign);
  if (sign == no_index) return true;
  const Token& value = declaration[sign + 1];
  return !value.is(Tok::number) || value.is("0");
}

// An upper bound on the number of names that the files bring.
std::size_t count_names(const Files& files) {
  std::size_t count = 0;
  for (const auto& file : files) {
    const ParsedFile& parsed = *file->parsed;
    count += parsed.functions.size() + parsed.macros.size() + parsed.prototypes.size() +
             parsed.aliases.size() + parsed.variables.size();
  }
  return count;
}

// Gives a macro what it gets from one that it uses, and returns whether that changed it.
bool inherit(Symbol& user, const Symbol& used) {
  const auto before = std::tuple(user.expands_to, user.mentions_return, user.is_constant);
  user.expands_to |= used.expands_to;
  user.mentions_return |= used.mentions_return;
  user.is_constant &= used.is_constant;
  return before != std::tuple(user.expands_to, user.mentions_return, user.is_constant);
}

// What the library or a prototype says counts only if the name has no overloads or namesakes.
bool is_declared_not_to_return(const Symbol& symbol) {
  const bool says_so =
      (symbol.traits & does_not_return) != 0 || (symbol.attributes & never_returns) != 0;
  return says_so && symbol.functions.size() <= 1;
}

// Nothing for a type that is neither built in nor from a well-known library.
std::optional<Width> width_of_known_type(const TypeName& type) {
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
  return std::nullopt;
}

}  // namespace

Symbols::Symbols(const Files& files) {
  const auto library = library_functions();
  by_name_.reserve(library.size() + count_names(files));
  for (const auto& [name, traits] : library) intern(name).traits |= traits;
  for (const auto& file : files) add_file(*file);
  for (Symbol& symbol : symbols_) {
    if (symbol.macros.size() < 2) continue;
    std::stable_partition(symbol.macros.begin(), symbol.macros.end(), is_in_shared_file);
  }
  summarise_macros();
  for (const auto& file : files) {
    for (const Prototype& prototype : file->parsed->prototypes) {
      const Attributes attributes = resolve(prototype.specifiers);
      if (attributes != 0) intern(prototype.name).attributes |= attributes;
    }
  }
  infer_never_returning(files);
}

Symbol& Symbols::intern(std::string_view name) {
  Symbol*& symbol = by_name_[name];
  if (symbol == nullptr) {
    symbol = &symbols_.emplace_back();
    symbol->name = name;
    symbol->index = static_cast<SymbolIndex>(symbols_.size() - 1);
    names_.add(name);
  }
  return *symbol;
}

void Symbols::add_function(const Function& function) {
  Symbol& symbol = intern(function.name);
  symbol.functions.push_back(&function);
  if (function.owner.empty()) {
    // A program's own `err` or `daemon` is not the library's, but its own `open` is a wrapper.
    symbol.traits &= is_used_by_tracer | any_io | takes_path | moves_memory;
    return;
  }
  // Code that uses a class calls these without naming them.
  const bool is_implicit = starts_with_any(function.name, {"~", "operator"});
  if (function.file->is_cpp() && (is_implicit || function.is_constructor())) {
    Symbol& owner = intern(function.owner);
    owner.is_class = true;
    if (is_implicit) owner.functions.push_back(&function);
  }
}

// It leaves out a definition that repeats one which the file sees already.
void Symbols::add_macro(const Macro& macro, const SourceFile& file) {
  constexpr std::size_t most_compared = 16;
  std::vector<MacroInFile>& known = intern(macro.name).macros;
  const auto is_same = [&](const MacroInFile& other) {
    const bool is_visible = other.file->is_shared() || other.file == &file;
    return is_visible && same_definition(*other.macro, macro);
  };
  const auto compared_end = known.begin() + std::min(known.size(), most_compared);
  if (std::none_of(known.begin(), compared_end, is_same)) known.push_back({&macro, &file});
  if (!macro.takes_arguments) object_macros_.add(macro.name);
}

void Symbols::add_file(const SourceFile& file) {
  for (const Function& function : file.functions) add_function(function);
  for (const Macro& macro : file.parsed->macros) add_macro(macro, file);
  for (const Prototype& prototype : file.parsed->prototypes) {
    intern(prototype.name).is_declared = true;
    if (!prototype.owner.empty()) intern(prototype.owner).is_class = true;
  }
  for (const TypeAlias& alias : file.parsed->aliases) {
    intern(alias.name).aliases.push_back(alias.type);
  }
  for (const Variable& variable : file.parsed->variables) {
    if (variable.kind == Variable::Kind::member || variable.kind == Variable::Kind::bases) {
      intern(variable.owner).is_class = true;
    } else if (variable.kind == Variable::Kind::global) {
      intern(variable.name).is_variable |= may_be_called(variable);
    }
  }
}

Attributes Symbols::attributes_of(const ParsedFunction& function) const {
  // Prototypes are merged by name, so only what errs on the safe side is taken from them.
  const Symbol& symbol = *find(function.name);
  const Attributes by_name =
      (symbol.attributes | symbol.expands_to) & ~(is_static | is_inline | never_returns);
  return by_name | resolve(function.specifiers);
}

std::vector<MacroInFile> Symbols::macros_for(const Symbol& symbol, const SourceFile& file) {
  const auto& all = symbol.macros;
  const auto unshared = std::partition_point(all.begin(), all.end(), is_in_shared_file);
  std::vector<MacroInFile> visible(all.begin(), unshared);
  const auto is_in_earlier_file = [&file](const MacroInFile& each) {
    return each.file->position < file.position;
  };
  auto own = std::partition_point(unshared, all.end(), is_in_earlier_file);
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
  constexpr int deepest_alias = 6;
  if (type.indirections > 0 || depth > deepest_alias) return Width::not_integer;
  if (const std::optional<Width> known = width_of_known_type(type)) return *known;
  const Symbol* symbol = find(type.base);
  if (symbol == nullptr || symbol->aliases.empty() || !symbol->macros.empty()) {
    return Width::not_integer;
  }
  Width widest = Width::fits_int;
  for (const TypeName& alias : symbol->aliases) {
    const Width width = alias.base == type.base ? Width::not_integer : width_of(alias, depth + 1);
    if (width == Width::not_integer) return width;
    widest = std::max(widest, width);
  }
  return widest;
}

// Summarises what a macro's own definitions say, and returns the macros that they use.
std::vector<const Symbol*> Symbols::summarise_own_definitions(Symbol& symbol) const {
  std::vector<const Symbol*> used_macros;
  symbol.is_constant = symbol.functions.empty() && !symbol.is_declared && symbol.traits == 0;
  for (const auto& [macro, home] : symbol.macros) {
    symbol.expands_to |= macro->attributes;
    if (macro->takes_arguments || macro->body.first_unpaired() != no_index) {
      symbol.is_constant = false;
    }
    for (const Token& token : macro->body) {
      if (token.is(Tok::kw_return)) symbol.mentions_return = true;
      if (token.is_control() || token.is(Tok::semicolon) || token.is(Tok::open_brace)) {
        symbol.is_constant = false;
      }
      if (!token.is(Tok::name)) continue;
      const Symbol* used = find(token.text());
      if (used != nullptr && !used->macros.empty()) {
        used_macros.push_back(used);
      } else {
        symbol.is_constant = false;
      }
    }
  }
  return used_macros;
}

// Sets expands_to, mentions_return and is_constant, and spreads them from each macro to its users.
void Symbols::summarise_macros() {
  std::vector<std::vector<Symbol*>> users(symbols_.size());
  std::vector<const Symbol*> pending;
  for (Symbol& symbol : symbols_) {
    if (symbol.macros.empty()) continue;
    pending.push_back(&symbol);
    for (const Symbol* used : summarise_own_definitions(symbol)) {
      users[used->index].push_back(&symbol);
    }
  }
  while (!pending.empty()) {
    const Symbol& used = *pending.back();
    pending.pop_back();
    for (Symbol* user : users[used.index]) {
      const bool has_changed = inherit(*user, used);
      if (has_changed) pending.push_back(user);
    }
  }
}

// Whether it holds a `return`, or a macro that does.
bool Symbols::may_return_early(const VariantTokens& variant) const {
  return std::any_of(variant.tokens.begin(), variant.tokens.end(), [this](const Token& token) {
    if (!token.is(Tok::name)) return token.is(Tok::kw_return);
    const Symbol* used = find(token.text());
    return used != nullptr && used->mentions_return;
  });
}

// A name never returns if each definition of it says so, or has no `return` and ends by calling a
// name that never returns. This counts the variants of each name that may still return, and counts
// them down as their final callees are found not to. Endless loops and throws are not considered.
void Symbols::infer_never_returning(const Files& files) {
  struct FinalCall {
    Symbol* caller;
    const VariantTokens* variant;
  };
  std::vector<std::size_t> undecided_variants(symbols_.size());
  std::unordered_map<const Symbol*, std::vector<FinalCall>> final_calls_of;
  for (const auto& file : files) {
    for (const ParsedFunction& function : file->parsed->functions) {
      if ((resolve(function.specifiers) & never_returns) != 0) continue;
      Symbol& symbol = intern(function.name);
      undecided_variants[symbol.index] += function.variants.size();
      for (const VariantTokens& variant : function.variants) {
        if (variant.final_call == no_index) continue;
        const Symbol* callee = find(variant.tokens[variant.final_call].text());
        if (callee != nullptr && callee->macros.empty()) {
          final_calls_of[callee].push_back({&symbol, &variant});
        }
      }
    }
  }

  std::vector<Symbol*> pending;
  for (Symbol& symbol : symbols_) {
    const bool all_definitions_say_so =
        !symbol.functions.empty() && !symbol.is_class && undecided_variants[symbol.index] == 0;
    if (all_definitions_say_so || is_declared_not_to_return(symbol)) pending.push_back(&symbol);
  }
  while (!pending.empty()) {
    Symbol& callee = *pending.back();
    pending.pop_back();
    if (callee.never_returns) continue;
    callee.never_returns = true;
    for (const auto& [caller, variant] : final_calls_of[&callee]) {
      if (may_return_early(*variant) || is_shadowed(variant->tokens, variant->final_call)) continue;
      --undecided_variants[caller->index];
      if (undecided_variants[caller->index] == 0) pending.push_back(caller);
    }
  }
}

}  // namespace dft::annotate
