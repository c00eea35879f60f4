#include "annotate/model/symbols.h"

#include <algorithm>

#include "annotate/syntax/words.h"

namespace dft::annotate {
namespace {

constexpr int deepest_alias = 6;

bool same_definition(const Macro& left, const Macro& right) {
  return left.takes_arguments == right.takes_arguments &&
         std::equal(left.body.begin(), left.body.end(), right.body.begin(), right.body.end(),
                    [](const Token& a, const Token& b) { return a.text() == b.text(); });
}

}  // namespace

Symbols::Symbols(Files& files) {
  for (const auto& [name, traits] : library_functions()) intern(name).traits |= traits;
  for (Index position = 0; position < files.size(); ++position) {
    files[position]->position = position;
    add_file(*files[position]);
  }
  for (Symbol& symbol : symbols_) {
    if (symbol.macros.size() < 2) continue;
    std::stable_partition(symbol.macros.begin(), symbol.macros.end(),
                          [](auto* each) { return each->file->is_shared(); });
  }
  summarise_macros();
  for (const auto& file : files) {
    for (const Prototype& prototype : file->prototypes)
      intern(prototype.name).attributes |= resolve(prototype.specifiers);
  }
  for (auto& file : files) {
    for (Function& function : file->functions) {
      // Prototypes are merged by name, so only what errs on the safe side is taken from them.
      const Symbol& symbol = intern(function.name);
      function.attributes =
          (symbol.attributes | symbol.expands_to) & ~(is_static | is_inline | never_returns);
      function.attributes |= resolve(function.specifiers);
    }
  }
  infer_never_returning(files);
}

Symbol& Symbols::intern(std::string_view name) {
  Symbol*& symbol = by_name_[name];
  if (symbol == nullptr) {
    symbol = &symbols_.emplace_back();
    symbol->name = name;
    symbol->index = static_cast<Index>(symbols_.size() - 1);
  }
  return *symbol;
}

void Symbols::add_file(SourceFile& file) {
  for (const Function& function : file.functions) {
    Symbol& symbol = intern(function.name);
    symbol.functions.push_back(&function);
    // A program's own `err` or `daemon` is not the library's.
    if (function.owner.empty())
      symbol.traits &= is_used_by_tracer | any_io | takes_path | moves_memory;
    const bool is_implicit =
        starts_with(function.name, "~") || starts_with(function.name, "operator");
    if (file.is_cpp && !function.owner.empty() && (is_implicit || function.is_constructor())) {
      Symbol& owner = intern(function.owner);
      owner.is_class = true;
      if (is_implicit) owner.functions.push_back(&function);
    }
  }
  for (const Macro& macro : file.macros) {
    std::vector<const Macro*>& known = intern(macro.name).macros;
    constexpr std::size_t most_compared = 16;
    const bool repeats =
        std::any_of(known.begin(), known.begin() + std::min(known.size(), most_compared),
                    [&](const Macro* other) {
                      return (other->file->is_shared() || other->file == &file) &&
                             same_definition(*other, macro);
                    });
    if (!repeats) known.push_back(&macro);
  }
  for (const Prototype& prototype : file.prototypes) {
    intern(prototype.name).is_declared = true;
    if (!prototype.owner.empty()) intern(prototype.owner).is_class = true;
  }
  for (const TypeAlias& alias : file.aliases) intern(alias.name).aliases.push_back(alias.type);
  for (const Variable& variable : file.variables) {
    if (variable.kind >= Variable::Kind::member) {
      intern(variable.owner).is_class = true;
    } else if (variable.kind == Variable::Kind::global) {
      intern(variable.name).is_variable = true;
    }
  }
}

std::vector<const Macro*> Symbols::macros_for(const Symbol& symbol, const SourceFile& file) {
  const auto& all = symbol.macros;
  const auto unshared = std::partition_point(all.begin(), all.end(),
                                             [](auto* each) { return each->file->is_shared(); });
  std::vector<const Macro*> visible(all.begin(), unshared);
  auto own = std::partition_point(unshared, all.end(),
                                  [&](auto* each) { return each->file->position < file.position; });
  for (; own != all.end() && (*own)->file == &file; ++own) visible.push_back(*own);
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

Traits Symbols::traits_of_sole_call(const Body& body, Index statement) const {
  const Index callee = body.sole_call(statement);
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

}  // namespace dft::annotate
