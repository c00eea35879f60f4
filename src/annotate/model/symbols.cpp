#include "annotate/model/symbols.h"

#include <algorithm>
#include <unordered_map>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

constexpr int deepest_alias = 6;

bool same_definition(const Macro& left, const Macro& right) {
  return left.takes_arguments == right.takes_arguments &&
         std::equal(left.body.begin(), left.body.end(), right.body.begin(), right.body.end(),
                    [](const Token& a, const Token& b) { return a.text() == b.text(); });
}

// The callee of a body that ends in `; name(...); }` and has no return; empty for any other.
std::string_view final_callee(const Variant& variant) {
  const Tokens& tokens = variant.tokens;
  const Range body = variant.body_tokens();
  if (!tokens[body.last - 1].is(Tok::semicolon) || !tokens[body.last - 2].is(Tok::close_paren)) return {};
  const Index name = tokens.partner(body.last - 2) - 1;
  const Token& before = tokens[tokens[name - 1].is(Tok::scope) && tokens[name - 2].is("std") ? name - 3 : name - 1];
  if (!before.is(Tok::semicolon) && !before.is(Tok::open_brace) && !before.is(Tok::close_brace)) return {};
  return tokens.contains(body, "return") ? std::string_view() : tokens[name].text();
}

}  // namespace

Symbols::Symbols(Files& files) {
  const auto library = library_functions();
  std::size_t names = library.size();
  for (const auto& file : files) {
    names += 2 * file->functions.size() + file->macros.size() + file->prototypes.size() + file->aliases.size() +
             2 * file->variables.size();
  }
  std::size_t capacity = 1;
  while (capacity < 2 * names) capacity *= 2;
  slots_.resize(capacity);

  for (const auto& [name, traits] : library) intern(name).traits = traits;
  for (auto& file : files) add_file(*file);
  for (const auto& file : files) {
    for (const Prototype& prototype : file->prototypes)
      intern(prototype.name).attributes |= resolve(prototype.specifiers);
  }
  for (auto& file : files) {
    for (Function& function : file->functions) {
      // Prototypes are merged by name, so only what errs on the safe side is taken from them.
      function.attributes = intern(function.name).attributes & ~(is_static | is_inline | never_returns);
      for (const Variant& variant : function.variants) {
        function.attributes |= resolve(specifiers_of(variant.tokens, {0, variant.open_brace}, variant.head));
      }
    }
  }
  infer_never_returning(files);
}

std::size_t Symbols::slot_of(std::string_view name) const {
  const std::size_t hash = std::hash<std::string_view>()(name);
  std::size_t at = hash & (slots_.size() - 1);
  while (slots_[at].symbol != nullptr && (slots_[at].hash != hash || slots_[at].symbol->name != name)) {
    at = (at + 1) & (slots_.size() - 1);
  }
  return at;
}

Symbol& Symbols::intern(std::string_view name) {
  Slot& slot = slots_[slot_of(name)];
  if (slot.symbol == nullptr) {
    slot = {std::hash<std::string_view>()(name), &symbols_.emplace_back()};
    slot.symbol->name = name;
    slot.symbol->index = static_cast<Index>(symbols_.size() - 1);
  }
  return *slot.symbol;
}

void Symbols::add_file(SourceFile& file) {
  for (const Function& function : file.functions) {
    intern(function.name).functions.push_back(&function);
    const bool is_implicit = starts_with(function.name, "~") || starts_with(function.name, "operator");
    if (file.is_cpp && !function.owner.empty() && (is_implicit || function.name == function.owner)) {
      Symbol& owner = intern(function.owner);
      owner.is_class = true;
      if (is_implicit) owner.functions.push_back(&function);
    }
  }
  for (const Macro& macro : file.macros) {
    std::vector<const Macro*>& known = intern(macro.name).macros;
    const bool repeats = !known.empty() && known.front()->file->is_shared() && same_definition(*known.front(), macro);
    if (!repeats) known.push_back(&macro);
  }
  for (const Prototype& prototype : file.prototypes) intern(prototype.name).is_declared = true;
  for (const TypeAlias& alias : file.aliases) intern(alias.name).aliases.push_back(alias.type);
  for (const Variable& variable : file.variables) {
    if (variable.is_member) {
      intern(variable.owner).is_class = true;
    } else {
      intern(read_declarator(variable.tokens, {0, variable.tokens.size()}).name).is_variable = true;
    }
  }
}

// A name never returns if every definition of it says so, or ends by calling a name that never returns.
void Symbols::infer_never_returning(const Files& files) {
  std::vector<std::size_t> undecided(symbols_.size());
  std::unordered_map<const Symbol*, std::vector<Symbol*>> waiting_for;
  for (const auto& file : files) {
    for (const Function& function : file->functions) {
      if (function.has(never_returns)) continue;
      Symbol& symbol = intern(function.name);
      for (const Variant& variant : function.variants) {
        ++undecided[symbol.index];
        const Symbol* callee = find(final_callee(variant));
        if (callee == nullptr || !callee->macros.empty()) continue;
        const Range body = variant.body_tokens();
        bool may_hide_return = false;
        for (Index at = body.first; at < body.last && !may_hide_return; ++at) {
          const Symbol* used = variant.tokens[at].is(Tok::name) ? find(variant.tokens[at].text()) : nullptr;
          may_hide_return = used != nullptr && mentions_return(*used);
        }
        if (!may_hide_return) waiting_for[callee].push_back(&symbol);
      }
    }
  }
  std::vector<Symbol*> found;
  for (Symbol& symbol : symbols_) {
    const bool says_so = (symbol.traits & does_not_return) != 0 || (symbol.attributes & never_returns) != 0;
    const bool is_alone = symbol.functions.size() <= 1;
    if ((says_so && is_alone) || (!symbol.functions.empty() && undecided[symbol.index] == 0 && !symbol.is_class)) {
      found.push_back(&symbol);
    }
  }
  while (!found.empty()) {
    Symbol* symbol = found.back();
    found.pop_back();
    if (std::exchange(symbol->never_returns, true)) continue;
    for (Symbol* caller : waiting_for[symbol]) {
      if (--undecided[caller->index] == 0) found.push_back(caller);
    }
  }
}

bool Symbols::mentions_return(const Symbol& symbol, int depth) const {
  for (const Macro* macro : symbol.macros) {
    for (const Token& token : macro->body) {
      const Symbol* used = token.is(Tok::name) && token.text() != symbol.name ? find(token.text()) : nullptr;
      if (token.is(Tok::kw_return)) return true;
      if (used != nullptr && !used->macros.empty() && (depth == 3 || mentions_return(*used, depth + 1))) return true;
    }
  }
  return false;
}

std::vector<const Macro*> Symbols::macros_for(const Symbol& symbol, const SourceFile& file) {
  std::vector<const Macro*> visible;
  for (const Macro* macro : symbol.macros) {
    if (macro->file == &file || macro->file->is_shared()) visible.push_back(macro);
  }
  // A file that is included can use what its includer defined.
  return visible.empty() && file.is_shared() ? symbol.macros : visible;
}

Attributes Symbols::resolve(const Specifiers& specifiers, int depth) const {
  Attributes attributes = specifiers.attributes;
  for (const std::string_view name : specifiers.names) {
    const Symbol* symbol = depth < 3 ? find(name) : nullptr;
    if (symbol == nullptr) continue;
    for (const Macro* macro : symbol->macros) {
      constexpr std::size_t longest_specifier = 30;
      if (macro->body.size() > longest_specifier) continue;
      Specifiers expanded;
      expanded.add(macro->body.data(), macro->body.size());
      attributes |= resolve(expanded, depth + 1);
    }
  }
  return attributes;
}

Traits Symbols::traits_of_sole_call(const Body& body, Index statement) const {
  const Index callee = body.sole_call(statement);
  const Symbol* symbol = body.tokens.is_call(callee) ? find(body.tokens[callee].text()) : nullptr;
  return symbol != nullptr && symbol->macros.empty() ? symbol->traits : 0;
}

Width Symbols::width_of(const TypeName& type, int depth) const {
  if (type.indirections > 0 || depth > deepest_alias) return Width::not_integer;
  if (type.base == "int") return type.is_unsigned ? Width::unsigned_int : Width::fits_int;
  if (type.base == "uint32_t" || type.base == "mode_t") return Width::unsigned_int;
  if (is_one_of(type.base, {"short", "char", "int32_t", "int16_t", "uint16_t", "int8_t", "uint8_t", "pid_t"})) {
    return Width::fits_int;
  }
  if (is_one_of(type.base, {"long", "size_t", "ssize_t", "off_t", "off64_t", "loff_t", "int64_t", "uint64_t",
                            "ptrdiff_t", "intmax_t", "uintmax_t", "MPI_Offset", "MPI_Aint", "MPI_Count", "hsize_t",
                            "hid_t", "streamsize", "streamoff"})) {
    return Width::wider_than_int;
  }
  const Symbol* symbol = find(type.base);
  if (symbol == nullptr || symbol->aliases.empty() || !symbol->macros.empty()) return Width::not_integer;
  Width widest = Width::fits_int;
  for (const TypeName& alias : symbol->aliases) {
    const Width width = alias.base == type.base ? Width::not_integer : width_of(alias, depth + 1);
    if (width == Width::not_integer) return width;
    widest = std::max(widest, width);
  }
  return widest;
}

}  // namespace dft::annotate
