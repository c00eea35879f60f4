// Spans, for DFTracer's C and C++ interfaces and for the other sources of them.
#pragma once

#include <string_view>

#include "guard/trace/gate.h"

namespace dft::guard {

// A span as the program holds it; nullptr if it is not being recorded.
using Span = const char*;

inline Span begin_span(const SpanKind& kind, const void* stack_pointer) {
  const Gate gate;
  return gate ? gate->handles + gate->stack.begin_span(kind, stack_pointer) : nullptr;
}

// The handle, if the span belongs to this thread; else a number past any handle.
inline std::uintptr_t handle_on(const Thread& thread, Span span) {
  return reinterpret_cast<std::uintptr_t>(span) - reinterpret_cast<std::uintptr_t>(thread.handles);
}

inline void end_span(Span span, const void* stack_pointer) {
  if (span == nullptr) return;
  const Gate gate;
  if (!gate) return;
  const std::uintptr_t handle = handle_on(*gate, span);
  if (handle >= CallStack::handle_count) return end_remote_span(span);
  gate->stack.end_span(static_cast<SpanHandle>(handle), stack_pointer);
}

}  // namespace dft::guard

// Where the stack stood in the function that called this wrapper.
#define DFT_CALLERS_STACK __builtin_dwarf_cfa()
