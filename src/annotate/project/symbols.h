// Everything that a name stands for anywhere in the project.
#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "annotate/project/library.h"
#include "annotate/project/source_file.h"

namespace dft::annotate {

using SymbolIndex = std::uint32_t;

struct MacroInFile {
  const Macro* macro = nullptr;
  const SourceFile* file = nullptr;
};

struct Symbol {
  std::string_view name;
  SymbolIndex index = 0;
  std::vector<const Function*>
      functions;                    // a C++ class also stands for its destructor and operators
  std::vector<MacroInFile> macros;  // those of headers first, then by file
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

enum class Width { not_integer, fits_int, unsigned_int, wider_than_int };

class Symbols {
 public:
  // It keeps pointers into the files, and reads only what parsing has found of their functions.
  explicit Symbols(const Files& files);

  const Symbol* find(std::string_view name) const {
    const auto entry = by_name_.find(name);
    return entry == by_name_.end() ? nullptr : entry->second;
  }
  const std::deque<Symbol>& all() const { return symbols_; }

  // The definitions of a macro that `file` may see: its own and those in headers.
  static std::vector<MacroInFile> macros_for(const Symbol& symbol, const SourceFile& file);
  // Of the library function that the statement does nothing but call.
  Traits traits_of_sole_call(const Body& body, StatementIndex statement) const;
  Width width_of(const TypeName& type, int depth = 0) const;
  // With those that macros and prototypes add.
  Attributes attributes_of(const ParsedFunction& function) const;

 private:
  Attributes resolve(const Specifiers& specifiers) const;
  Symbol& intern(std::string_view name);
  void add_file(const SourceFile& file);
  void infer_never_returning(const Files& files);
  void summarise_macros();

  std::deque<Symbol> symbols_;
  std::unordered_map<std::string_view, Symbol*> by_name_;
};

}  // namespace dft::annotate
