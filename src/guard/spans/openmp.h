// OpenMP: a span for each parallel region, for each thread's share of it, and for each wait at a
// barrier. gomp.cpp and ompt.cpp learn of these from the two kinds of run time.
#pragma once

#include "guard/spans/annotations.h"

namespace dft::guard {

// This thread's part in its innermost region (OpenMP calls it an implicit task). A thread that
// waits at a barrier runs the team's tasks meanwhile, even at the barrier that follows its share.
// That time counts as work, not as waiting.
struct Share {
  std::uint64_t region;  // 0 outside any.
  int thread;
  SpanToken span;
  SpanToken barrier;
  int open_tasks;
  bool task_interrupts_barrier;
  bool task_follows_share;
};

extern DFT_THREAD_LOCAL Share share;

struct Region {
  SpanToken span = nullptr;
  std::uint64_t id = 0;  // The same each time that the same chain of callers opens it.
  Share outer_share{};
};

// LLVM's run time has libgomp's entry points too, and must not report the same region again.
extern DFT_THREAD_LOCAL bool is_opening_gomp_region;

// `code` tells apart the regions of one function.
Region begin_region(const void* code);
void end_region(Region& region);

void begin_share(std::uint64_t region, int thread);
void begin_barrier();

// Ends `share.span` or `share.barrier`, if it is open.
void end_openmp_span(SpanToken& span);

void begin_task();
void end_task();

}  // namespace dft::guard
