// DFTracer's C and C++ interfaces, for every release from 1.0.8.
//
// Names as common as `finalize` and `mark_used` are not among them: the guard is in every process of a job, and would
// take over any library's function of that name. Those calls reach DFTracer, and the relay sees their effect.
#include "guard/spans/annotations.h"

#include <type_traits>
#include <utility>

#include "guard/spans/tracer.h"
#include "guard/startup.h"

namespace dft::guard {
namespace {

constexpr int metadata_event = 1;  // DF_METADATA_EVENT

// The test in front of every call: without a run, the guard only passes calls on.
inline bool takes_over() { return state.load(std::memory_order_acquire) == State::tracing || wake(); }

inline Span begin_annotation(const char* name, const char* category, int event_type, RecordType type, const void* site,
                             const void* stack_pointer) {
  if (name == nullptr) name = "(null)";
  if (category == nullptr) category = "(null)";
  if (event_type != metadata_event) return begin_span({name, category, type, site}, stack_pointer);
  if (const Gate gate; gate) records::write_metadata("CM", name, category);
  return nullptr;
}

template <typename Value>
DFT_RARE void set_tag_slowly(Span span, const char* key, Value value) {
  const Gate gate;
  if (!gate || key == nullptr || handle_on(*gate, span) >= CallStack::handle_count) return;
  Text* tags = gate->stack.tags_of(static_cast<SpanHandle>(handle_on(*gate, span)));
  if (tags == nullptr) return;
  if constexpr (std::is_pointer_v<Value>) {
    add_user_tag(*tags, key, value != nullptr ? value : "(null)");
  } else {
    add_user_tag(*tags, key, value);
  }
}

// Most calls are for the innermost span while it is being folded, which keeps no tags.
template <typename Value>
inline void set_tag(Span span, const char* key, Value value) {
  const Thread* thread = this_thread;
  if (thread != nullptr && !thread->stack.is_folding(handle_on(*thread, span))) set_tag_slowly(span, key, value);
}

// The start of DFTracer's class, which is the same in every release. The guard keeps the span where the name was.
struct CppSpan {
  int event_type;
  bool initialized;
  Span span;
};

inline void construct(CppSpan* self, const char* name, const char* category, int event_type, RecordType type,
                      const void* site, const void* stack_pointer) {
  // The methods of later releases that the guard does not know leave such an object alone.
  *self = {metadata_event, false, begin_annotation(name, category, event_type, type, site, stack_pointer)};
}

inline void finish(CppSpan* self, const void* stack_pointer) {
  end_span(self->span, stack_pointer);
  self->span = nullptr;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)

// Begins a function of the interface, which passes the call on outside a run.
#define DFT_INTERFACE(Result, name, parameters, arguments, body)        \
  DFT_FREQUENT_WRAP(Result, name, parameters) {                         \
    if (!takes_over()) return DFT_NEXT_FOR(name, DFT_CALLER) arguments; \
    return body;                                                        \
  }

// Where the trace goes, and which files it covers, is the run's choice.
#define DFT_INIT(name) \
  DFT_INTERFACE(void, name, (const char* file, const char* folders, int* pid), (file, folders, pid), start_tracer())

#define DFT_SET_TAG(name, Self, span, Value) \
  DFT_INTERFACE(void, name, (Self self, const char* key, Value value), (self, key, value), set_tag(span, key, value))

// The last argument says how to aggregate the tag.
#define DFT_SET_TYPED_TAG(name, Self, span, Value)                                                         \
  DFT_INTERFACE(void, name, (Self self, const char* key, Value value, int type), (self, key, value, type), \
                set_tag(span, key, value))

#define DFT_CONSTRUCTOR(name)                                                                          \
  DFT_INTERFACE(void, name, (CppSpan * self, const char* title, const char* category, int event_type), \
                (self, title, category, event_type),                                                   \
                construct(self, title, category, event_type, RecordType::cpp_app, DFT_CALLER, DFT_CALLERS_STACK))

#define DFT_TYPED_CONSTRUCTOR(name)                                                                         \
  DFT_INTERFACE(void, name,                                                                                 \
                (CppSpan * self, const char* title, const char* category, int event_type, RecordType type), \
                (self, title, category, event_type, type),                                                  \
                construct(self, title, category, event_type, type, DFT_CALLER, DFT_CALLERS_STACK))

#define DFT_FINISH(name) DFT_INTERFACE(void, name, (CppSpan * self), (self), finish(self, DFT_CALLERS_STACK))

// NOLINTEND(bugprone-macro-parentheses)

DFT_INIT(initialize_main)
DFT_INIT(initialize_no_bind)

DFT_INTERFACE(Span, initialize_region, (const char* name, const char* category, int event_type),
              (name, category, event_type),
              begin_annotation(name, category, event_type, RecordType::c_app, DFT_CALLER, DFT_CALLERS_STACK))
DFT_INTERFACE(void, finalize_region, (Span span), (span), end_span(span, DFT_CALLERS_STACK))
DFT_INTERFACE(void, finalize_region_cleanup, (Span * span), (span),
              end_span(std::exchange(*span, nullptr), DFT_CALLERS_STACK))
DFT_SET_TAG(update_metadata_int, Span, self, int)
DFT_SET_TAG(update_metadata_string, Span, self, const char*)
DFT_SET_TYPED_TAG(update_metadata_int_type, Span, self, int)
DFT_SET_TYPED_TAG(update_metadata_string_type, Span, self, const char*)

// The class DFTracer: its constructors, update, finalize and destructors.
DFT_CONSTRUCTOR(_ZN8DFTracerC1EPKcS1_i)
DFT_CONSTRUCTOR(_ZN8DFTracerC2EPKcS1_i)
DFT_TYPED_CONSTRUCTOR(_ZN8DFTracerC1EPKcS1_i14TraceEventType)
DFT_TYPED_CONSTRUCTOR(_ZN8DFTracerC2EPKcS1_i14TraceEventType)
DFT_SET_TAG(_ZN8DFTracer6updateEPKci, CppSpan*, self->span, int)
DFT_SET_TAG(_ZN8DFTracer6updateEPKcS1_, CppSpan*, self->span, const char*)
DFT_SET_TYPED_TAG(_ZN8DFTracer6updateEPKci12MetadataType, CppSpan*, self->span, int)
DFT_SET_TYPED_TAG(_ZN8DFTracer6updateEPKcS1_12MetadataType, CppSpan*, self->span, const char*)
DFT_FINISH(_ZN8DFTracer8finalizeEv)
DFT_FINISH(_ZN8DFTracerD1Ev)
DFT_FINISH(_ZN8DFTracerD2Ev)

}  // namespace dft::guard
