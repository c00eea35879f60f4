// One thread's open spans, and the decision to write a call or to fold it.
//
// Calls are kept in a calling context tree: one node for each function, or each kind of call on one
// file, under each chain of callers. A call is written on its own while that is cheap beside the
// work. Once a node's calls prove frequent and short, they are added to its fold, and one record is
// written for them all.
//
// A reader finds a record's callees among the records before it (docs/traces.md). Two rules keep
// that true. Before a call is written, the folds beside it and beside each of its callers are
// written. And a span that has had a callee written is itself written when it ends.
#pragma once

#include <cstdint>
#include <string_view>

#include "dftracer/calls.h"
#include "guard/base/clock.h"
#include "guard/base/text.h"
#include "guard/trace/records.h"

namespace dft::guard {

// A call to the C library that has returned.
struct LibcCall {
  static constexpr std::int64_t none = INT64_MIN;

  const dftracer::Call* call;
  Nanoseconds start;
  Nanoseconds end;
  std::int64_t result;
  int error = 0;      // errno, if it failed.
  FileHash file = 0;  // 0 for a call on no file.
  std::int64_t fd = none;
  std::int64_t count = none;
  std::int64_t offset = none;
  bool is_sequential = false;
  const char* label = "";      // Constant tags, which a fold keeps.
  std::string_view tags = {};  // Other tags, which it does not.
};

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
  static constexpr std::uint32_t deepest = 512;
  static constexpr SpanHandle handle_count = deepest * 128;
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
  bool is_folding(std::uintptr_t span) const {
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
  Nanoseconds overhead() const { return static_cast<Nanoseconds>(overhead_); }

 private:
  struct Key {
    const void* what;  // The span's name, or the call's row in the table.
    const void* site;
    std::uint64_t file;
    std::uint32_t variant;

    bool operator==(const Key& other) const {
      return what == other.what && site == other.site && file == other.file &&
             variant == other.variant;
    }
  };

  struct Fold {
    std::int64_t calls = 0;
    double time = 0;
    double overhead = 0;
    Nanoseconds first_start = 0;
    Nanoseconds last_end = 0;
    double longest = 0;
    std::int64_t bytes = 0;
    std::int64_t fewest_bytes = INT64_MAX;
    std::int64_t most_bytes = 0;
    std::int64_t sequential = 0;
  };

  struct Node {
    Node* parent = nullptr;
    Key key{};
    Node* next_in_bucket = nullptr;
    const char* name = "";
    bool name_may_change = false;  // The program may write another name at the same address.
    const char* category = "";
    RecordType type = RecordType::unknown;
    const dftracer::Call* call = nullptr;  // nullptr for a span.
    std::string_view label;                // The tags that its folded records have.
    std::uint64_t context = 0;

    std::int64_t timed_calls = 0;
    Nanoseconds last_start = 0;
    double usual_own_time = 0;
    std::int32_t calls_to_skip = 0;  // Before the next one that is timed.
    std::int32_t calls_to_time = 0;  // Before any is skipped again.

    Fold fold;
    // The callees whose folds hold calls, oldest first.
    Node* first_folded = nullptr;
    Node* last_folded = nullptr;
    Node* next_folded = nullptr;
  };

  struct Frame {
    Node* node = nullptr;
    SpanHandle handle = no_span;
    bool timed = true;  // If not, `start` is from the coarse clock.
    bool folding = false;
    bool must_write = false;
    bool inherited = false;
    Nanoseconds start = 0;
    double overhead_at_start = 0;
    double folded_time_at_start = 0;
    const void* stack_pointer = nullptr;
    FixedText<6 * 1024> tags;
  };

  struct Checkpoint {
    Nanoseconds time;
    double overhead;
  };

  // call_tree.cpp
  Node* find_node(const Key& key) const {
    constexpr int most_probes =
        8;  // A name that changes under one address must not make the search long.
    Node* const parent = frames_[depth_]->node;
    Node* node = buckets_[bucket_of(parent, key)];
    for (int probe = 0; node != nullptr && probe < most_probes;
         node = node->next_in_bucket, ++probe) {
      if (node->parent != parent || !(node->key == key)) continue;
      if (!node->name_may_change ||
          std::strcmp(static_cast<const char*>(key.what), node->name) == 0)
        return node;
    }
    return nullptr;
  }
  static std::size_t bucket_of(const Node* parent, const Key& key) {
    const auto word = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
    const std::uint64_t sum =
        word(parent) * 5 + word(key.what) + word(key.site) * 3 + key.file + key.variant * 64;
    return sum * 0x9e3779b97f4a7c15 >> (64 - bucket_bits);
  }
  Node* add_node(const Node& model);
  Node* add_call_node(const LibcCall& call, std::uint32_t variant);
  Node* add_span_node(const SpanKind& kind);
  Node* copy_node(const Node& model, Node* parent);
  const char* keep(std::string_view text);
  bool rebuild_tree(std::size_t capacity);
  void keep_label(Node& node, std::string_view tags);
  void write_folds_before(Nanoseconds time);
  void write_folds_under(Node* top, std::uint32_t depth);
  void write_fold(const Node& node, std::uint32_t depth);
  void write_call(const LibcCall& call);
  void write_span(const Frame& frame, std::uint32_t depth, Nanoseconds end, bool unended);
  void write(const Node& node, std::uint32_t depth, Nanoseconds start, Nanoseconds end,
             std::string_view tags, Text& guard_tags);

  // call_stack.cpp
  Frame* find_frame(SpanHandle span) const;
  bool add_frames();
  Frame& push(Node* node, const void* stack_pointer);
  void pop(bool unended);
  void time_new_span();
  void end_outer_span(SpanHandle span, const void* stack_pointer);
  void finish_timed(Nanoseconds end, bool unended);
  void remove_outer_span(const Frame* frame, Nanoseconds end);
  void time_open_spans(Nanoseconds time);
  static void stop_sampling(Node& node);
  bool is_frequent(Node& node, Nanoseconds start);
  bool stands_out(const Node& node, Nanoseconds start, Nanoseconds end) const;
  bool can_afford_records(Nanoseconds time) const;
  Fold& add_to_fold(Node& node, Nanoseconds start, Nanoseconds end, double duration,
                    double folded_time_at_start);
  double overhead_since(Nanoseconds start) const;
  void charge_since(Nanoseconds time);

  static constexpr int bucket_bits = 12;

  int thread_;
  bool silent_;  // While calibrating.
  std::uint32_t depth_;
  std::uint32_t frames_made_;
  Nanoseconds started_;
  Nanoseconds clock_;
  Nanoseconds last_record_end_;
  double folded_time_;  // A running sum. What it gains during a span is the time of the folded
                        // calls that the span made.
  Nanoseconds spent_on_records_;
  double overhead_;
  std::size_t checkpoint_count_;
  Checkpoint checkpoints_[1024];  // One for each of the latest records of DFTracer's.
  Node root_;
  Frame* frames_[deepest + 1];  // The first stands for the thread itself.
  Node* buckets_[1 << bucket_bits];
  // The nodes and their texts. When it is full, the folds are written and the tree starts again in
  // a larger one.
  char* arena_;
  std::size_t arena_capacity_;
  std::size_t arena_size_;
};

}  // namespace dft::guard
