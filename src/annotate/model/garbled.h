// Calls whose variable arguments DFTracer does not pass on, so that they do something else while tracing is on.
#pragma once

#include <vector>

#include "annotate/model/symbols.h"

namespace dft::annotate {

struct GarbledCall {
  Token callee;
  std::string_view loss;  // completes "DFTracer ..."

  // glibc has no other name for openat.
  bool has_detour() const { return !starts_with(callee.text(), "openat"); }
};

// By position, each once.
std::vector<GarbledCall> garbled_calls(const SourceFile& file, const Symbols& symbols);

}  // namespace dft::annotate
