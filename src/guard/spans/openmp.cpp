// OpenMP: a span for each parallel region, for each thread's share of it, and for each wait at a barrier.
//
// gcc's run time has no tool interface, so the guard wraps its entry points. LLVM's and Intel's report through OMPT.
#include <dlfcn.h>
#include <unistd.h>

#include <utility>

#include "guard/base/settings.h"
#include "guard/spans/annotations.h"

namespace dft::guard {
namespace {

constexpr const char* openmp_category = "OPENMP";

struct Region {
  Span span = nullptr;
  std::uint64_t id = 0;  // The same each time that the same chain of callers opens it.
};

void tag_span(const Gate& gate, SpanHandle span, std::uint64_t region, int thread) {
  Text* tags = gate->stack.tags_of(span);
  if (tags == nullptr) return;
  add_hash_tag(*tags, "dft_region", region);
  if (thread >= 0) add_tag(*tags, "dft_thread", thread);
}

Region begin_region(const void* code) {
  const Gate gate;
  if (!gate) return {};
  const SpanHandle span =
      gate->stack.begin_span({"omp parallel", openmp_category, RecordType::unknown, code}, DFT_CALLERS_STACK);
  const std::uint64_t id = gate->stack.context();
  tag_span(gate, span, id, -1);
  return {gate->handles + span, id};
}

Span begin_share(std::uint64_t region, int thread) {
  const Gate gate;
  if (!gate) return nullptr;
  const SpanKind kind{"omp thread", openmp_category, RecordType::unknown,
                      nullptr,      region,          static_cast<std::uint32_t>(thread)};
  const SpanHandle span = gate->stack.begin_span(kind, DFT_CALLERS_STACK);
  tag_span(gate, span, region, thread);
  return gate->handles + span;
}

Span begin_barrier() {
  return begin_span({"omp barrier", openmp_category, RecordType::unknown, nullptr}, DFT_CALLERS_STACK);
}

// Nothing that began inside one of these spans can outlast it.
void end_openmp_span(Span span) { end_span(span, reinterpret_cast<const void*>(UINTPTR_MAX)); }

// libgomp

using Body = void (*)(void*);

// The body of the region that this thread is in, which tells which copy of libgomp it belongs to.
DFT_THREAD_LOCAL Body current_body = nullptr;
// LLVM's run time has libgomp's entry points too, and must not report the same region again.
DFT_THREAD_LOCAL bool is_opening_gomp_region = false;

Hidden hidden_thread_number{"omp_get_thread_num"};

struct Team {
  void* reductions;  // GOMP_parallel_reductions reads this from the start of the body's data.
  Body body;
  void* data;
  std::uint64_t region;
};

void run_share(void* argument) {
  const Team& team = *static_cast<const Team*>(argument);
  is_opening_gomp_region = false;
  const Body outer_body = current_body;
  current_body = team.body;
  const int thread = reinterpret_cast<int (*)()>(hidden_thread_number.get_for(reinterpret_cast<void*>(team.body)))();
  const Span span = begin_share(team.region, thread);
  team.body(team.data);
  end_openmp_span(span);
  current_body = outer_body;
}

class GompRegion {
 public:
  GompRegion(Body body, void* data, void* reductions = nullptr)
      : region_(begin_region(reinterpret_cast<void*>(body))), team_{reductions, body, data, region_.id} {
    is_opening_gomp_region = is_traced();
  }
  ~GompRegion() { end_openmp_span(region_.span); }
  GompRegion(const GompRegion&) = delete;
  GompRegion& operator=(const GompRegion&) = delete;

  Body body_to_run() const { return is_traced() ? run_share : team_.body; }
  void* data_to_pass() { return is_traced() ? &team_ : team_.data; }

 private:
  bool is_traced() const { return region_.span != nullptr; }

  Region region_;
  Team team_;
};

// OMPT, with its types and numbers as OpenMP 5.0 defines them.

union ToolData {
  std::uint64_t value;
  const void* pointer;
};

constexpr int parallel_begin_callback = 3;
constexpr int parallel_end_callback = 4;
constexpr int implicit_task_callback = 7;
constexpr int sync_region_wait_callback = 16;
constexpr int scope_begin = 1;
constexpr int implicit_barrier = 2;
constexpr int task_wait = 5;
constexpr int task_group = 6;
constexpr int barrier_at_end_of_region = 9;

constexpr int deepest_nesting = 8;
DFT_THREAD_LOCAL Region open_regions[deepest_nesting];
DFT_THREAD_LOCAL int open_region_count = 0;
DFT_THREAD_LOCAL Span open_barrier = nullptr;

void on_parallel_begin(ToolData*, const void*, ToolData* region, unsigned, int, const void* code) {
  region->pointer = nullptr;
  if (is_opening_gomp_region || open_region_count == deepest_nesting) return;
  open_regions[open_region_count] = begin_region(code);
  region->pointer = &open_regions[open_region_count++];
}

void on_parallel_end(ToolData* region, ToolData*, int, const void*) {
  if (region->pointer != nullptr) end_openmp_span(open_regions[--open_region_count].span);
}

void end_share(ToolData* task) {
  end_openmp_span(static_cast<Span>(task->pointer));
  task->pointer = nullptr;
}

void on_implicit_task(int endpoint, ToolData* region, ToolData* task, unsigned, unsigned thread, int) {
  if (endpoint != scope_begin) return end_share(task);
  const auto* opened = region != nullptr ? static_cast<const Region*>(region->pointer) : nullptr;
  task->pointer = opened != nullptr ? begin_share(opened->id, static_cast<int>(thread)) : nullptr;
}

void on_wait(int kind, int endpoint, ToolData*, ToolData* task, const void* code) {
  if (kind == task_wait || kind == task_group) return;
  if (endpoint != scope_begin) return end_openmp_span(std::exchange(open_barrier, nullptr));
  if (task == nullptr || task->pointer == nullptr) return;
  // A worker hears of its region's end only when the next one starts, so its share ends at the last barrier.
  if (kind == barrier_at_end_of_region || (kind == implicit_barrier && code == nullptr)) return end_share(task);
  open_barrier = begin_barrier();
}

int start_tool(void* (*look_up)(const char*), int, ToolData*) {
  const auto set_callback = reinterpret_cast<int (*)(int, void*)>(look_up("ompt_set_callback"));
  set_callback(parallel_begin_callback, reinterpret_cast<void*>(&on_parallel_begin));
  set_callback(parallel_end_callback, reinterpret_cast<void*>(&on_parallel_end));
  set_callback(implicit_task_callback, reinterpret_cast<void*>(&on_implicit_task));
  set_callback(sync_region_wait_callback, reinterpret_cast<void*>(&on_wait));
  return 1;
}

struct Tool {
  decltype(&start_tool) start;
  void (*stop)(ToolData*);
  ToolData data;
};

}  // namespace

// The run time takes one tool, and the user's own comes first.
DFT_EXPORT(void*, ompt_start_tool, (unsigned version, const char* runtime)) {
  static Tool tool{start_tool, [](ToolData*) {}, {}};
  const auto next = reinterpret_cast<decltype(&wrap_ompt_start_tool)>(find_symbol(RTLD_NEXT, "ompt_start_tool"));
  if (void* users_tool = next != nullptr ? next(version, runtime) : nullptr) return users_tool;
  const bool user_names_a_tool = find_variable(environ, "OMP_TOOL_LIBRARIES") != nullptr;
  return Gate() && !user_names_a_tool ? &tool : nullptr;
}

// NOLINTBEGIN(bugprone-macro-parentheses)

// Every entry point takes the body, its data, and up to six more words, which are passed on as they are.
#define DFT_GOMP_REGION(name, reductions)                                                                             \
  DFT_WRAP(unsigned, name, (Body body, void* data, long a, long b, long c, long d, long e, long f)) {                 \
    GompRegion region(body, data, reductions);                                                                        \
    return DFT_NEXT_FOR(name, reinterpret_cast<void*>(body))(region.body_to_run(), region.data_to_pass(), a, b, c, d, \
                                                             e, f);                                                   \
  }

#define DFT_GOMP_BARRIER(name)                                                                               \
  DFT_WRAP(void, name, ()) {                                                                                 \
    const bool is_in_region = current_body != nullptr;                                                       \
    const auto wait = DFT_NEXT_FOR(name, is_in_region ? reinterpret_cast<void*>(current_body) : DFT_CALLER); \
    const Span span = is_in_region ? begin_barrier() : nullptr;                                              \
    wait();                                                                                                  \
    end_openmp_span(span);                                                                                   \
  }

// NOLINTEND(bugprone-macro-parentheses)

DFT_GOMP_REGION(GOMP_parallel, nullptr)
DFT_GOMP_REGION(GOMP_parallel_reductions, *static_cast<void**>(data))
DFT_GOMP_REGION(GOMP_parallel_sections, nullptr)
DFT_GOMP_REGION(GOMP_parallel_loop_static, nullptr)
DFT_GOMP_REGION(GOMP_parallel_loop_dynamic, nullptr)
DFT_GOMP_REGION(GOMP_parallel_loop_guided, nullptr)
DFT_GOMP_REGION(GOMP_parallel_loop_runtime, nullptr)
DFT_GOMP_REGION(GOMP_parallel_loop_nonmonotonic_dynamic, nullptr)
DFT_GOMP_REGION(GOMP_parallel_loop_nonmonotonic_guided, nullptr)
DFT_GOMP_REGION(GOMP_parallel_loop_nonmonotonic_runtime, nullptr)
DFT_GOMP_REGION(GOMP_parallel_loop_maybe_nonmonotonic_runtime, nullptr)
DFT_GOMP_BARRIER(GOMP_barrier)
DFT_GOMP_BARRIER(GOMP_loop_end)
DFT_GOMP_BARRIER(GOMP_sections_end)

}  // namespace dft::guard
