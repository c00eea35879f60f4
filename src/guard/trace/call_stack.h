// One thread's open spans. Each call that ends is written or folded here, by the rules in
// folding.h.
//
// A reader finds a record's callees among the records before it (docs/traces.md). Two rules keep
// that true. Before a call is written, the folds beside it and beside each of its callers are
// written. And a span that has had a callee written is itself written when it ends.
#pragma once

#include <cstdint>
#include <string_view>

#include "guard/base/clock.h"
#include "guard/base/text.h"
#include "guard/trace/call_tree.h"
#include "guard/trace/call_writer.h"
#include "guard/trace/overhead.h"

namespace dft::guard {

struct SpanKind {
  const char* name;
  const char* category;
  RecordType type;
  const void* site;            // Where it starts: functions can share a name.
  std::uint64_t region = 0;    // Of an OpenMP thread's share.
  std::uint32_t instance = 0;  // That thread's number.
};

// Names one open span of one thread. A span that has ended matches no handle.
using SpanHandle = std::uint32_t;

class CallStack {
 public:
  // Spans deeper than this are counted, under the deepest one, but not timed.
  static constexpr std::uint32_t max_depth = 512;
  static constexpr SpanHandle handle_count = max_depth * 128;
  static constexpr SpanHandle no_span = 0;

  // Measures what a folded call costs. Call it once, before any stack is used.
  static void calibrate();

  // Empties the stack for a new thread. False if there is no memory.
  bool start(int thread);

  // Keeps the open spans, and drops the calls that the parent will write.
  void continue_in_forked_child(int thread);

  void record(const LibcCall& call);

  // Writes a call that DFTracer recorded, in its place among ours.
  void record(Event event);

  SpanHandle begin_span(const SpanKind& kind, const void* stack_pointer);
  void end_span(SpanHandle span, const void* stack_pointer);
  void end_span_at(SpanHandle span, Nanoseconds end);
  void end_all_spans();

  // The innermost open span with this name, or no_span.
  SpanHandle find_span(const char* name) const;

  // Where the span's tags go; nullptr if it is being folded, or has ended.
  Text* tags_of(SpanHandle span) {
    Frame* frame = find_frame(span);
    return frame != nullptr && !frame->folding ? &frame->tags : nullptr;
  }

  // Whether this is the innermost span, and is being folded. The thread may ask this outside the
  // gate.
  bool is_folding(SpanHandle span) const {
    return frames_[depth_]->handle == span && frames_[depth_]->folding;
  }

  // The same for every span with this chain of callers.
  std::uint64_t context() const { return frames_[depth_]->node->context; }

  // Writes every call that has ended.
  void write_folds() { write_folds_before(now()); }

  // Writes the open spans as if they ended now, but leaves them open. Call write_folds() first.
  void write_open_spans(Nanoseconds end);

  // When the thread's last timed call began or ended.
  Nanoseconds last_activity() const { return clock_; }

  // The guard's own time on this thread.
  Nanoseconds overhead() const { return static_cast<Nanoseconds>(overhead_.total()); }

 private:
  enum class SpanEnd { reached, missing };

  // An open span.
  struct Frame {
    Node* node = nullptr;
    SpanHandle handle = no_span;
    bool timed = true;  // If not, `start` is from the coarse clock.
    bool folding = false;
    bool must_write = false;  // One of its callees has been written.
    bool inherited = false;   // From the parent of this process.
    Nanoseconds start = 0;
    double overhead_at_start = 0;
    double folded_time_at_start = 0;
    const void* stack_pointer = nullptr;
    FixedText<6 * 1024> tags;
  };

  // The tree. A new node goes under the innermost span, and is nullptr if there is no memory.
  Node* add_node(const Node& model);
  Node* add_call_node(const LibcCall& call, std::uint32_t variant);
  Node* add_span_node(const SpanKind& kind);
  bool rebuild_tree(std::size_t capacity);

  // The stack.
  Frame* find_frame(SpanHandle span) const;
  bool add_frames();
  Frame& push(Node* node, const void* stack_pointer);
  void pop(SpanEnd how);
  void finish_timed(Nanoseconds end, SpanEnd how);
  void finish_untimed(SpanEnd how);
  void end_outer_span(SpanHandle span, const void* stack_pointer);
  void remove_outer_span(const Frame* frame, Nanoseconds end);
  void time_new_span();
  void time_open_spans(Nanoseconds time);

  // Writing and folding.
  Fold& add_to_fold(Node& node, Nanoseconds start, Nanoseconds end, double duration,
                    double folded_time_at_start);
  void write_folds_before(Nanoseconds time);
  void write_span(const Frame& frame, std::uint32_t depth, Nanoseconds end, SpanEnd how);

  // The guard's own time.
  void restart_clocks();
  void measure_costs();
  void charge_since(Nanoseconds time);

  CallWriter writer_;
  std::uint32_t depth_;
  std::uint32_t frames_made_;
  Nanoseconds clock_;  // The latest time that was read, which stands in for that of untimed calls.
  Nanoseconds last_record_end_;
  // A running sum. What it gains during a span is the time of the folded calls that the span made.
  double folded_time_;
  Overhead overhead_;
  Frame* frames_[max_depth + 1];  // The first stands for the thread itself.
  CallTree tree_;
};

}  // namespace dft::guard
