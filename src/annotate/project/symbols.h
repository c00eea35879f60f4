// The symbol table: everything that a name stands for anywhere in the project.
//
// It merges the functions, macros, typedefs and variables of all files by their bare names, and
// adds what is known of the libraries. Two facts are then carried to a fixed point: what each macro
// expands to, and which functions never return. Scopes and overloads are not told apart, and local
// names are left out.
#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "annotate/project/library.h"
#include "annotate/project/source_file.h"
#include "annotate/syntax/words.h"

namespace dft::annotate {

// The position of a symbol in Symbols::all().
using SymbolIndex = std::uint32_t;

struct MacroInFile {
  const Macro* macro = nullptr;
  const SourceFile* file = nullptr;
};

struct Symbol {
  std::string_view name;
  SymbolIndex index = 0;
  // A C++ class also stands for its destructor and operators.
  std::vector<const Function*> functions;
  std::vector<MacroInFile> macros;  // those of shared files first, then by file
  std::vector<TypeName> aliases;
  Traits traits = 0;          // as a library function
  Attributes attributes = 0;  // from its prototypes
  bool is_declared = false;   // as a function
  bool is_variable = false;   // a global that may point to a function
  bool is_class = false;
  bool never_returns = false;
  // As a macro, through the macros that it uses too:
  Attributes expands_to = 0;
  bool mentions_return = false;
  bool is_constant = false;  // no more than literals, operators and other such macros
};

// Of an integer type, from the narrowest to the widest.
enum class Width { not_integer, fits_int, unsigned_int, wider_than_int };

class Symbols {
 public:
  // It keeps pointers into the files, and reads only what parsing has found of their functions.
  explicit Symbols(const Files& files);

  // Null for a name that stands for nothing.
  const Symbol* find(std::string_view name) const {
    if (!names_.may_hold(name)) return nullptr;
    const auto entry = by_name_.find(name);
    return entry == by_name_.end() ? nullptr : entry->second;
  }
  // A quick test, which is true at least for each macro that takes no arguments.
  bool may_be_object_macro(std::string_view name) const { return object_macros_.may_hold(name); }
  const std::deque<Symbol>& all() const { return symbols_; }

  // The definitions of a macro that `file` may see: its own and those in headers.
  static std::vector<MacroInFile> macros_for(const Symbol& symbol, const SourceFile& file);
  // Of the library function that the statement does nothing but call.
  Traits traits_of_sole_call(const Body& body, StatementIndex statement) const;
  // It follows typedefs, and `depth` counts those that it has followed so far.
  Width width_of(const TypeName& type, int depth = 0) const;
  // The function's own, and those that macros and prototypes add.
  Attributes attributes_of(const ParsedFunction& function) const;

 private:
  Symbol& intern(std::string_view name);
  void add_function(const Function& function);
  void add_macro(const Macro& macro, const SourceFile& file);
  void add_file(const SourceFile& file);
  Attributes resolve(const Specifiers& specifiers) const;
  std::vector<const Symbol*> summarise_own_definitions(Symbol& symbol) const;
  void summarise_macros();
  bool may_return_early(const VariantTokens& variant) const;
  void infer_never_returning(const Files& files);

  std::deque<Symbol> symbols_;
  std::unordered_map<std::string_view, Symbol*> by_name_;
  NameFilter names_;
  NameFilter object_macros_;
};

}  // namespace dft::annotate
