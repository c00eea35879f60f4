// OpenMP with gcc. Its run time, libgomp, has no tool interface, so the guard wraps the calls that
// gcc generates.
#include <utility>

#include "guard/spans/openmp.h"

namespace dft::guard {
namespace {

using Body = void (*)(void*);

// The body of the region that this thread is in, which tells which copy of libgomp it belongs to.
DFT_THREAD_LOCAL Body current_body = nullptr;

NextSymbol next_thread_number{"omp_get_thread_num"};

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
  const int thread =
      reinterpret_cast<int (*)()>(next_thread_number.get_for(reinterpret_cast<void*>(team.body)))();
  begin_share(team.region, thread);
  team.body(team.data);
  end_openmp_span(share.span);
  current_body = outer_body;
}

class GompRegion {
 public:
  GompRegion(Body body, void* data, void* reductions = nullptr)
      : region_(begin_region(reinterpret_cast<void*>(body))),
        team_{reductions, body, data, region_.id} {
    is_opening_gomp_region = is_traced();
  }
  ~GompRegion() { end_region(region_); }
  GompRegion(const GompRegion&) = delete;
  GompRegion& operator=(const GompRegion&) = delete;

  Body body_to_run() const { return is_traced() ? run_share : team_.body; }
  void* data_to_pass() { return is_traced() ? &team_ : team_.data; }

 private:
  bool is_traced() const { return region_.span != nullptr; }

  Region region_;
  Team team_;
};

// A task's data is copied by the run time, so its body cannot be wrapped with data of ours. Each
// body is given one of these trampolines instead.
constexpr std::size_t max_task_bodies = 128;
std::atomic<Body> task_bodies[max_task_bodies];

DFT_NOINLINE void run_task(Body body, void* data) {
  begin_task();
  body(data);
  end_task();
}

template <std::size_t index>
void task_trampoline(void* data) {
  run_task(task_bodies[index], data);
}

template <std::size_t... index>
Body trampoline_for(Body body, std::index_sequence<index...>) {
  static constexpr Body trampolines[] = {task_trampoline<index>...};
  if (!is_tracing()) return body;
  for (std::size_t slot = 0; slot < max_task_bodies; ++slot) {
    Body vacant = nullptr;
    if (task_bodies[slot] == nullptr) task_bodies[slot].compare_exchange_strong(vacant, body);
    if (task_bodies[slot] == body) return trampolines[slot];
  }
  return body;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)

// Every entry point takes the body, its data, and up to six more words, which are passed on as they
// are.
#define DFT_GOMP_REGION(name, reductions)                                             \
  DFT_WRAP(unsigned, name,                                                            \
           (Body body, void* data, Word a, Word b, Word c, Word d, Word e, Word f)) { \
    GompRegion region(body, data, reductions);                                        \
    return DFT_NEXT_FOR(name, reinterpret_cast<void*>(body))(                         \
        region.body_to_run(), region.data_to_pass(), a, b, c, d, e, f);               \
  }

#define DFT_GOMP_BARRIER(name)                                                                 \
  DFT_WRAP(void, name, ()) {                                                                   \
    const bool is_in_region = current_body != nullptr;                                         \
    const auto wait =                                                                          \
        DFT_NEXT_FOR(name, is_in_region ? reinterpret_cast<void*>(current_body) : DFT_CALLER); \
    if (is_in_region) begin_barrier();                                                         \
    wait();                                                                                    \
    end_openmp_span(share.barrier);                                                            \
  }

#define DFT_GOMP_TASK(name)                                                                      \
  DFT_WRAP(void, name,                                                                           \
           (Body body, Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i,   \
            Word j)) {                                                                           \
    const Body trampoline = trampoline_for(body, std::make_index_sequence<max_task_bodies>());   \
    DFT_NEXT_FOR(name, reinterpret_cast<void*>(body))(trampoline, a, b, c, d, e, f, g, h, i, j); \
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
DFT_GOMP_TASK(GOMP_task)
DFT_GOMP_TASK(GOMP_taskloop)
DFT_GOMP_TASK(GOMP_taskloop_ull)
DFT_GOMP_BARRIER(GOMP_barrier)
DFT_GOMP_BARRIER(GOMP_loop_end)
DFT_GOMP_BARRIER(GOMP_sections_end)

}  // namespace dft::guard
