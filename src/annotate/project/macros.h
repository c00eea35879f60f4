// What the project's macros do to control flow, as one file sees them.
#pragma once

#include <unordered_map>

#include "annotate/project/symbols.h"

namespace dft::annotate {

class MacroMeanings : public Meanings {
 public:
  MacroMeanings(const Symbols& symbols, const SourceFile& file) : symbols_(symbols), file_(file) {}

  const Meaning* of(std::string_view name) override;

 private:
  Meaning meaning_of(const Macro& macro);
  void add_control_flow(const Macro& macro, Meaning& meaning);

  const Symbols& symbols_;
  const SourceFile& file_;
  std::unordered_map<const Symbol*, std::optional<Meaning>> known_;
  std::size_t depth_ = 0;
};

}  // namespace dft::annotate
