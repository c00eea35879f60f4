// The lines that record a function's parameters. A value that cannot be recorded safely is left out.
#pragma once

#include "annotate/model/symbols.h"
#include "annotate/rewrite/editor.h"

namespace dft::annotate {

enum class Dialect { c, cpp };

struct Tags {
  Lines buffers;  // declared before START, so that they outlive the span
  Lines updates;  // after START

  struct AtUse {
    const Variant* body;
    Index statement;
    Lines lines;  // go before it
  };
  std::vector<AtUse> at_uses;
};

std::string comp_line(Dialect dialect, std::string_view comp);

// An event has only a bare name. Where other functions share it, this tags it with its class or, in a copy that only
// the compiler reads, its file.
std::optional<std::string> scope_line(const Function& function, const Symbols& symbols, Dialect dialect, Layout layout);

Tags parameter_tags(const Function& function, const Symbols& symbols, Dialect dialect);

}  // namespace dft::annotate
