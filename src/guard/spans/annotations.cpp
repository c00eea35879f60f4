// DFTracer's C and C++ interfaces, for every release from 1.0.8.
//
// Names as common as `finalize` and `mark_used` are not among them: the guard is in every process
// of a job, and would take over any library's function of that name. Those calls reach DFTracer,
// and the relay sees their effect.
#include "guard/spans/annotations.h"

#include <type_traits>
#include <utility>

#include "guard/spans/tracer.h"

namespace dft::guard {
namespace {

constexpr int metadata_event = 1;  // DF_METADATA_EVENT

std::atomic<bool> has_taken_over{false};

DFT_NOINLINE bool take_over() {
  if (!is_in_run() || !is_tracer_loaded()) return false;
  wake();
  has_taken_over = true;
  return true;
}

// Outside a run the guard only passes calls on. So it does in a program without DFTracer, whose own
// library may have a function of the same name.
inline bool takes_over() { return has_taken_over.load(std::memory_order_acquire) || take_over(); }

// A function of the program's own can have any parameters, so each wrapper takes all the registers
// that hold arguments, as words.
inline const char* as_text(Word word) { return reinterpret_cast<const char*>(word); }
inline int as_int(Word word) { return static_cast<int>(word); }

inline SpanToken begin_annotation(const char* name, const char* category, int event_type,
                                  RecordType type, const void* site, const void* stack_pointer) {
  if (name == nullptr) name = "(null)";
  if (category == nullptr) category = "(null)";
  if (event_type != metadata_event) return begin_span({name, category, type, site}, stack_pointer);
  if (const Gate gate; gate) records::write_metadata(dftracer::record::metadata, name, category);
  return nullptr;
}

// nullptr if the span has ended, is being folded, or belongs to another thread.
Text* tags_of(Thread& thread, SpanToken span) {
  const std::optional<SpanHandle> handle = thread.handle_of(span);
  return handle ? thread.stack.tags_of(*handle) : nullptr;
}

template <typename Value>
DFT_NOINLINE void set_tag_slowly(SpanToken span, const char* key, Value value) {
  const Gate gate;
  if (!gate || key == nullptr) return;
  Text* tags = tags_of(*gate, span);
  if (tags == nullptr) return;
  if constexpr (std::is_pointer_v<Value>) {
    add_user_tag(*tags, key, value != nullptr ? value : "(null)");
  } else {
    add_user_tag(*tags, key, value);
  }
}

// Most calls are for the innermost span while it is being folded, which keeps no tags.
template <typename Value>
inline void set_tag(SpanToken span, const char* key, Value value) {
  const Thread* thread = this_thread;
  if (thread == nullptr) return;
  const std::optional<SpanHandle> handle = thread->handle_of(span);
  if (handle && !thread->stack.is_folding(*handle)) set_tag_slowly(span, key, value);
}

// Adds to a tag such as ,"relations":{"used":["0123456789abcdef"],"generated":["..."]}
void add_relation(Text& tags, std::string_view relation, std::uint64_t entity) {
  constexpr std::string_view opening = ",\"relations\":{";
  constexpr std::size_t most_added = 64;
  const std::size_t start = std::min(tags.view().find(opening), tags.size());
  const std::string_view rest = from(tags.view(), start + opening.size());
  const std::string_view old_lists = before(rest, rest.find('}'));
  FixedText<1024> lists;
  if (tags.room() < most_added || lists.room() < old_lists.size() + most_added) return;

  FixedText<32> list_start;
  list_start.add_quoted(relation).add(":[");
  FixedText<20> item;
  item.add("\"").add_hash(entity).add("\"");
  const std::size_t list = old_lists.find(list_start.view());
  if (list == std::string_view::npos) {
    if (!old_lists.empty()) lists.add(old_lists).add(",");
    lists.add(list_start.view()).add(item.view()).add("]");
  } else {
    const std::size_t list_end = old_lists.find(']', list);
    lists.add(before(old_lists, list_end)).add(",").add(item.view());
    lists.add(from(old_lists, list_end));
  }
  if (start != tags.size()) tags.erase(start, start + opening.size() + old_lists.size() + 1);
  tags.add(opening).add(lists.view()).add("}");
}

// DFTracer's provenance interface: what a span did with an entity. Returns the entity.
DFT_NOINLINE std::uint64_t relate(SpanToken span, unsigned relation, std::uint64_t entity) {
  static constexpr const char* names[] = {"used", "generated", "invalidated", "updated"};
  const Gate gate;
  if (!gate || entity == 0 || relation >= std::size(names)) return entity;
  Text* tags = tags_of(*gate, span);
  if (tags != nullptr) add_relation(*tags, names[relation], entity);
  return entity;
}

// The start of DFTracer's class, which is the same in every release. The guard keeps the span where
// the name was.
struct CppSpan {
  int event_type;
  bool initialized;
  SpanToken span;
};

inline void construct(CppSpan* self, const char* name, const char* category, int event_type,
                      RecordType type, const void* site, const void* stack_pointer) {
  // The methods of later releases that the guard does not know leave such an object alone.
  *self = {metadata_event, false,
           begin_annotation(name, category, event_type, type, site, stack_pointer)};
}

inline void finish(CppSpan* self, const void* stack_pointer) {
  end_span(self->span, stack_pointer);
  self->span = nullptr;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)

// `body` has the arguments as the words a, b, c and so on, and may set `result`.
#define DFT_INTERFACE(name, body)                                                                  \
  DFT_FREQUENT_WRAP(Word, name,                                                                    \
                    (Word a, Word b, Word c, Word d, Word e, Word f, double s, double t, double u, \
                     double v, double w, double x, double y, double z)) {                          \
    if (!takes_over())                                                                             \
      return DFT_NEXT_FOR(name, DFT_CALLER)(a, b, c, d, e, f, s, t, u, v, w, x, y, z);             \
    Word result = 0;                                                                               \
    body;                                                                                          \
    return result;                                                                                 \
  }

#define DFT_SELF reinterpret_cast<CppSpan*>(a)
#define DFT_CONSTRUCT(type) \
  construct(DFT_SELF, as_text(b), as_text(c), as_int(d), type, DFT_CALLER, DFT_CALLERS_STACK)

// NOLINTEND(bugprone-macro-parentheses)

// INIT's arguments are not used: where the trace goes, and which files it covers, is the run's
// choice.
DFT_INTERFACE(initialize_main, start_tracer())
DFT_INTERFACE(initialize_no_bind, start_tracer())

// (name, category, event type), then (span) or (&span), then (span, key, value).
DFT_INTERFACE(initialize_region,
              result = reinterpret_cast<Word>(begin_annotation(as_text(a), as_text(b), as_int(c),
                                                               RecordType::c_app, DFT_CALLER,
                                                               DFT_CALLERS_STACK)))
DFT_INTERFACE(finalize_region, end_span(as_text(a), DFT_CALLERS_STACK))
DFT_INTERFACE(finalize_region_cleanup,
              end_span(std::exchange(*reinterpret_cast<SpanToken*>(a), nullptr), DFT_CALLERS_STACK))
DFT_INTERFACE(update_metadata_int, set_tag(as_text(a), as_text(b), as_int(c)))
DFT_INTERFACE(update_metadata_int_type, set_tag(as_text(a), as_text(b), as_int(c)))
DFT_INTERFACE(update_metadata_string, set_tag(as_text(a), as_text(b), as_text(c)))
DFT_INTERFACE(update_metadata_string_type, set_tag(as_text(a), as_text(b), as_text(c)))

// The class DFTracer: its constructors (name, category, event type[, record type]), update (key,
// value), finalize and its destructors.
DFT_INTERFACE(_ZN8DFTracerC1EPKcS1_i, DFT_CONSTRUCT(RecordType::cpp_app))
DFT_INTERFACE(_ZN8DFTracerC2EPKcS1_i, DFT_CONSTRUCT(RecordType::cpp_app))
DFT_INTERFACE(_ZN8DFTracerC1EPKcS1_i14TraceEventType, DFT_CONSTRUCT(static_cast<RecordType>(e)))
DFT_INTERFACE(_ZN8DFTracerC2EPKcS1_i14TraceEventType, DFT_CONSTRUCT(static_cast<RecordType>(e)))
DFT_INTERFACE(_ZN8DFTracer6updateEPKci, set_tag(DFT_SELF->span, as_text(b), as_int(c)))
DFT_INTERFACE(_ZN8DFTracer6updateEPKci12MetadataType,
              set_tag(DFT_SELF->span, as_text(b), as_int(c)))
DFT_INTERFACE(_ZN8DFTracer6updateEPKcS1_, set_tag(DFT_SELF->span, as_text(b), as_text(c)))
DFT_INTERFACE(_ZN8DFTracer6updateEPKcS1_12MetadataType,
              set_tag(DFT_SELF->span, as_text(b), as_text(c)))
DFT_INTERFACE(_ZN8DFTracer8finalizeEv, finish(DFT_SELF, DFT_CALLERS_STACK))
DFT_INTERFACE(_ZN8DFTracerD1Ev, finish(DFT_SELF, DFT_CALLERS_STACK))
DFT_INTERFACE(_ZN8DFTracerD2Ev, finish(DFT_SELF, DFT_CALLERS_STACK))

// Provenance: (span, relation, entity), or the entity's type, key, store and URI, for which
// DFTracer gives the entity.
DFT_DECLARE_NEXT(dftracer_declare_entity);
#define DFT_NEW_ENTITY                                \
  reinterpret_cast<Word (*)(Word, Word, Word, Word)>( \
      next_dftracer_declare_entity.get_for(DFT_CALLER))(c, d, e, f)
DFT_INTERFACE(update_relation, relate(as_text(a), as_int(b), c))
DFT_INTERFACE(update_relation_entity, result = relate(as_text(a), as_int(b), DFT_NEW_ENTITY))
DFT_INTERFACE(_ZN8DFTracer6relateE14EntityRelationm, relate(DFT_SELF->span, as_int(b), c))
DFT_INTERFACE(_ZN8DFTracer6relateE14EntityRelationPKcS2_11EntityStoreS2_,
              result = relate(DFT_SELF->span, as_int(b), DFT_NEW_ENTITY))

}  // namespace dft::guard
