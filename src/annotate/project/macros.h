// What the project's macros do to control flow, as one file sees them.
//
// The body of a macro is parsed as if it were a function's, when the macro is first asked about.
// Its control-flow graph then tells which jumps leave it, and whether control can reach its end.
// Where a file may see several definitions, they are merged. Arguments are not substituted, `##` is
// not applied, and neither #undef nor the order of the definitions is considered.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>

#include "annotate/project/symbols.h"

namespace dft::annotate {

class MacroMeanings : public Meanings {
 public:
  MacroMeanings(const Symbols& symbols, const SourceFile& file) : symbols_(symbols), file_(file) {}

  const Meaning* of(std::string_view name) override;
  bool may_be_object_macro(std::string_view name) const override {
    return symbols_.may_be_object_macro(name);
  }

 private:
  std::optional<Meaning> merge_definitions(const Symbol& symbol);
  Meaning meaning_of(const Macro& macro);
  Meaning read_definition(const Macro& macro);
  void add_control_flow(const Macro& macro, Meaning& meaning);

  const Symbols& symbols_;
  const SourceFile& file_;
  std::unordered_map<const Symbol*, std::optional<Meaning>> known_;
  std::size_t depth_ = 0;  // of macros within macros
};

}  // namespace dft::annotate
