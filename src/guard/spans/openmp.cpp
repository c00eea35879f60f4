#include "guard/spans/openmp.h"

#include <utility>

namespace dft::guard {

DFT_THREAD_LOCAL Share share;
DFT_THREAD_LOCAL bool is_opening_gomp_region = false;

namespace {

// In place of a thread's number, for the span of the region itself.
constexpr int whole_team = -1;

void tag_span(const Gate& gate, SpanHandle span, std::uint64_t region, int thread) {
  Text* tags = gate->stack.tags_of(span);
  if (tags == nullptr) return;
  add_hash_tag(*tags, tag::region, region);
  if (thread != whole_team) add_tag(*tags, tag::thread, thread);
}

void open_share() {
  const Gate gate;
  if (!gate) return;
  const SpanKind kind{dftracer::record::omp_thread,
                      category::openmp,
                      RecordType::unknown,
                      nullptr,
                      share.region,
                      static_cast<std::uint32_t>(share.thread)};
  const SpanHandle span = gate->stack.begin_span(kind, DFT_CALLERS_STACK);
  tag_span(gate, span, share.region, share.thread);
  share.span = gate->token_of(span);
}

}  // namespace

Region begin_region(const void* code) {
  const Gate gate;
  if (!gate) return {nullptr, 0, share};
  const SpanHandle span = gate->stack.begin_span(
      {dftracer::record::omp_parallel, category::openmp, RecordType::unknown, code},
      DFT_CALLERS_STACK);
  const std::uint64_t id = gate->stack.context();
  tag_span(gate, span, id, whole_team);
  return {gate->token_of(span), id, share};
}

// Nothing that began inside one of these spans can outlast it.
void end_openmp_span(SpanToken& span) {
  end_span(std::exchange(span, nullptr), reinterpret_cast<const void*>(UINTPTR_MAX));
}

void begin_share(std::uint64_t region, int thread) {
  share = {};
  share.region = region;
  share.thread = thread;
  open_share();
}

void begin_barrier() {
  if (share.span == nullptr) return;
  share.barrier =
      begin_span({dftracer::record::omp_barrier, category::openmp, RecordType::unknown, nullptr},
                 DFT_CALLERS_STACK);
}

void begin_task() {
  ++share.open_tasks;
  if (share.open_tasks > 1) return;  // Only the outermost task changes the spans.
  share.task_interrupts_barrier = share.barrier != nullptr;
  share.task_follows_share = share.span == nullptr && share.region != 0;
  end_openmp_span(share.barrier);
  if (share.task_follows_share) open_share();
}

void end_task() {
  if (share.open_tasks == 0) return;
  --share.open_tasks;
  if (share.open_tasks > 0) return;
  if (share.task_follows_share) end_openmp_span(share.span);
  if (share.task_interrupts_barrier) begin_barrier();
}

void end_region(Region& region) {
  end_openmp_span(region.span);
  share = region.outer_share;
}

}  // namespace dft::guard
