// OpenMP with LLVM's and Intel's run times, which report to a tool through OMPT.
#include <dlfcn.h>
#include <unistd.h>

#include "guard/base/settings.h"
#include "guard/spans/openmp.h"

namespace dft::guard {
namespace {

// The types and numbers are as OpenMP 5.0 defines them.

union ToolData {
  std::uint64_t value;
  const void* pointer;
};

constexpr int parallel_begin_callback = 3;
constexpr int parallel_end_callback = 4;
constexpr int task_schedule_callback = 6;
constexpr int implicit_task_callback = 7;
constexpr int sync_region_wait_callback = 16;
constexpr int scope_begin = 1;
constexpr int task_complete = 1;
constexpr int task_yield = 2;
constexpr int task_cancel = 3;
constexpr int task_detach = 4;
constexpr int task_switch = 7;
constexpr int implicit_barrier = 2;
constexpr int task_wait = 5;
constexpr int task_group = 6;
constexpr int barrier_at_end_of_region = 9;

constexpr int max_nesting = 8;
DFT_THREAD_LOCAL Region open_regions[max_nesting];
DFT_THREAD_LOCAL int open_region_count = 0;

void on_parallel_begin(ToolData*, const void*, ToolData* region, unsigned, int, const void* code) {
  region->pointer = nullptr;
  if (is_opening_gomp_region || open_region_count == max_nesting) return;
  open_regions[open_region_count] = begin_region(code);
  region->pointer = &open_regions[open_region_count++];
}

void on_parallel_end(ToolData* region, ToolData*, int, const void*) {
  if (region->pointer != nullptr) end_region(open_regions[--open_region_count]);
}

// A task's `value` is 1 if it is a share of a region that was reported through OMPT.
void on_implicit_task(int endpoint, ToolData* region, ToolData* task, unsigned, unsigned thread,
                      int) {
  if (endpoint != scope_begin) {
    if (task->value != 0) end_openmp_span(share.span);
    return;
  }
  const auto* opened = region != nullptr ? static_cast<const Region*>(region->pointer) : nullptr;
  task->value = opened != nullptr ? 1 : 0;
  if (opened != nullptr) begin_share(opened->id, static_cast<int>(thread));
}

void on_task_schedule(ToolData*, int status, ToolData*) {
  if (status == task_switch || status == task_yield) begin_task();
  if (status == task_complete || status == task_cancel || status == task_detach) end_task();
}

void on_wait(int kind, int endpoint, ToolData*, ToolData* task, const void* code) {
  if (kind == task_wait || kind == task_group || task == nullptr || task->value == 0) return;
  if (endpoint != scope_begin) {
    end_openmp_span(share.barrier);
    return;
  }
  // A worker hears of its region's end only when the next one starts, so its share ends at the last
  // barrier.
  const bool is_last =
      kind == barrier_at_end_of_region || (kind == implicit_barrier && code == nullptr);
  if (is_last) {
    end_openmp_span(share.span);
  } else {
    begin_barrier();
  }
}

int start_tool(void* (*look_up)(const char*), int, ToolData*) {
  const auto set_callback = reinterpret_cast<int (*)(int, void*)>(look_up("ompt_set_callback"));
  set_callback(parallel_begin_callback, reinterpret_cast<void*>(&on_parallel_begin));
  set_callback(parallel_end_callback, reinterpret_cast<void*>(&on_parallel_end));
  set_callback(task_schedule_callback, reinterpret_cast<void*>(&on_task_schedule));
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
  const auto next =
      reinterpret_cast<decltype(&wrap_ompt_start_tool)>(find_symbol(RTLD_NEXT, "ompt_start_tool"));
  if (next != nullptr) {
    void* users_tool = next(version, runtime);
    if (users_tool != nullptr) return users_tool;
  }
  const bool user_names_a_tool = find_variable(environ, "OMP_TOOL_LIBRARIES") != nullptr;
  const Gate gate;
  return gate && !user_names_a_tool ? &tool : nullptr;
}

}  // namespace dft::guard
