// Spans, for DFTracer's C and C++ interfaces and for the other sources of them.
#pragma once

#include <string_view>

#include "guard/trace/gate.h"

namespace dft::guard {

inline SpanToken begin_span(const SpanKind& kind, const void* stack_pointer) {
  const Gate gate;
  if (!gate) return nullptr;
  return gate->token_of(gate->stack.begin_span(kind, stack_pointer));
}

inline void end_span(SpanToken span, const void* stack_pointer) {
  if (span == nullptr) return;
  const Gate gate;
  if (!gate) return;
  if (const std::optional<SpanHandle> handle = gate->handle_of(span)) {
    gate->stack.end_span(*handle, stack_pointer);
  } else {
    end_remote_span(span);
  }
}

}  // namespace dft::guard

// Where the stack stood in the function that called this wrapper.
#define DFT_CALLERS_STACK __builtin_dwarf_cfa()
