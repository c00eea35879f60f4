#include "guard/trace/call_stack.h"

#include <new>

#include "dftracer/size_classes.h"
#include "guard/base/interpose.h"
#include "guard/base/settings.h"

namespace dft::guard {
namespace {

// Writing a record takes a microsecond or two. So calls that are this far apart, or this long, are
// worth one.
constexpr Nanoseconds worthwhile_interval = 100 * microsecond;
// A node's first calls are written however close they are, which keeps small runs whole.
constexpr std::int64_t calls_before_folding = 100;
// All of that holds only while records have taken no more than this allowance, plus a share of the
// thread's time.
constexpr Nanoseconds allowance = 10 * millisecond;
constexpr Nanoseconds share_divisor = 100;
// A call this long is written regardless.
constexpr Nanoseconds always_slow = millisecond;
// A fold covers no more time than this, which is the resolution of a timeline.
constexpr Nanoseconds fold_window = 20 * millisecond;

// Two readings of the clock would distort a span whose own time is less than this. Of such spans,
// one in `sample_period` is timed. The others count as their callees' time plus the usual own time.
// The period is a prime, so as not to keep step with a loop.
constexpr double sampled_below = 2 * microsecond;
constexpr std::int32_t sample_period = 61;
// After any sign of a slow call among the short ones, so many are all timed.
constexpr std::int32_t timed_calls_after_a_slow_one = 200'000;

// A thread takes memory only as it needs it, since batch systems limit the address space.
constexpr std::size_t frames_at_a_time = 8;

struct Costs {
  double clock = 0;         // One reading, which every measured duration includes.
  double timed_call = 0;    // Of a folded call.
  double skipped_call = 0;  // Of one that is not timed.
  Nanoseconds tick = 0;     // Of the coarse clock.
};

Costs costs;

// The least time for one step, over a few batches: a batch that was interrupted does not count.
template <typename Step>
double time_of(Step step) {
  constexpr int batches = 4;
  constexpr int steps = 32;
  Nanoseconds least = INT64_MAX;
  for (int batch = 0; batch < batches; ++batch) {
    const Nanoseconds start = now();
    for (int count = 0; count < steps; ++count) step();
    least = std::min(least, now() - start);
  }
  return static_cast<double>(std::max<Nanoseconds>(least, 0)) / steps;
}

// A call of any length can meet one tick of the coarse clock.
bool is_surely_slow(Nanoseconds coarse_duration) {
  return coarse_duration > costs.tick + costs.tick / 2;
}

double without_clock_cost(Nanoseconds start, Nanoseconds end) {
  return std::max(static_cast<double>(end - start) - costs.clock, 0.0);
}

void stop_sampling(Node& node) {
  node.calls_to_skip = 0;
  node.calls_to_time = timed_calls_after_a_slow_one;
}

// Adds a folded call to the moving average of the node's own time. If that average has settled and
// is short, the next calls are not timed.
void learn_own_time(Node& node, double own_time) {
  constexpr std::int64_t calls_in_average = 64;
  const std::int64_t measured =
      std::clamp<std::int64_t>(node.timed_calls - calls_before_folding, 1, calls_in_average);
  node.usual_own_time += (own_time - node.usual_own_time) / static_cast<double>(measured);
  if (node.calls_to_time > 0) --node.calls_to_time;
  const bool has_settled = measured == calls_in_average && node.calls_to_time == 0;
  if (has_settled && node.usual_own_time < sampled_below) node.calls_to_skip = sample_period - 1;
}

}  // namespace

void CallStack::calibrate() {
  timespec tick{};
  clock_getres(CLOCK_REALTIME_COARSE, &tick);
  costs.tick = to_nanoseconds(tick);
  auto* stack = static_cast<CallStack*>(allocate_pages(sizeof(CallStack)));
  if (stack == nullptr) return;
  if (!stack->start(CallWriter::no_thread)) return;
  const SpanKind kind{"a name of the usual length", "", RecordType::unknown, nullptr};
  const SpanHandle first = stack->begin_span(kind, nullptr);
  Node& node = *stack->frames_[1]->node;
  stack->end_span(first, nullptr);
  node.timed_calls = calls_before_folding;
  const auto call_skipping = [&](std::int32_t calls_to_skip) {
    node.calls_to_skip = calls_to_skip;
    stack->end_span(stack->begin_span(kind, nullptr), nullptr);
  };
  costs.clock = time_of([] { now(); });
  costs.timed_call = time_of([&] { call_skipping(0); });
  costs.skipped_call = time_of([&] { call_skipping(1); });
  release_pages(stack->tree_.arena().memory, stack->tree_.arena().capacity);
  release_pages(stack->frames_[0], frames_at_a_time * sizeof(Frame));
  release_pages(stack, sizeof(CallStack));
}

bool CallStack::start(int thread) {
  writer_.set_thread(thread);
  depth_ = 0;
  if (frames_made_ == 0) add_frames();
  if (frames_made_ == 0) return false;
  frames_[0]->node = tree_.root();
  frames_[0]->handle = handle_count;  // No span has it.
  frames_[0]->must_write = true;
  folded_time_ = 0;
  restart_accounts();
  return rebuild_tree(0);
}

void CallStack::continue_in_forked_child(int thread) {
  writer_.set_thread(thread);
  restart_accounts();
  for (std::uint32_t depth = 1; depth <= depth_; ++depth) {
    Frame& frame = *frames_[depth];
    frame.timed = true;
    frame.inherited = true;
    frame.must_write = false;
    frame.start = clock_;
    frame.overhead_at_start = 0;
  }
  rebuild_tree(tree_.arena().capacity);
}

void CallStack::record(const LibcCall& call) {
  const bool moved_bytes = call.error == 0 && dftracer::moves_bytes(call.call->effect);
  std::uint32_t variant = moved_bytes ? dftracer::size_class(call.result) : 0;
  if (call.error != 0) variant = dftracer::size_classes + call.error;
  Node* node = tree_.find(frames_[depth_]->node, {call.call, call.label, call.file, variant});
  if (node == nullptr) node = add_call_node(call, variant);
  if (node == nullptr) return;

  const Nanoseconds end = std::max(call.start, call.end);
  const double duration = without_clock_cost(call.start, end);
  clock_ = end;
  const bool folding = count_and_choose_folding(*node, call.start);
  if (!folding || stands_out(*node, call.start, end)) {
    write_folds_before(call.start);
    writer_.write_call(call, depth_ + 1);
    charge_since(end);
    return;
  }
  Fold& fold = add_to_fold(*node, call.start, end, duration, folded_time_);
  if (moved_bytes) {
    fold.bytes += call.result;
    fold.fewest_bytes = std::min(fold.fewest_bytes, call.result);
    fold.most_bytes = std::max(fold.most_bytes, call.result);
    fold.sequential += call.is_sequential ? 1 : 0;
  }
  overhead_ += costs.timed_call;
  // Finding the file behind a path takes far longer than the rest.
  if (call.fd == LibcCall::none) overhead_ += static_cast<double>(now() - end);
}

void CallStack::record(Event event) {
  const Nanoseconds time = now();
  write_folds_before(std::min(event.start * microsecond, time));
  const double overhead = overhead_since(event.start * microsecond);
  checkpoints_[checkpoint_count_++ % std::size(checkpoints_)] = {time, overhead_};
  writer_.write_relayed(event, overhead, depth_ + 1);
  // DFTracer's interceptors format a record right after the call ends, which is the cost of tracing
  // too.
  const Nanoseconds call_end = (event.start + event.duration) * microsecond + microsecond / 2;
  const bool was_intercepted = event.type == RecordType::mpi || event.type == RecordType::hdf5;
  charge_since(was_intercepted ? std::min(call_end, time) : time);
}

// DFTracer tells of a call only once it has ended, so the overhead inside it is found by looking
// back over the records that it relayed since. A call with more callees than are remembered gets
// the overhead of the latest.
double CallStack::overhead_since(Nanoseconds start) const {
  double overhead_then = overhead_;
  for (std::size_t age = 1; age <= std::min(checkpoint_count_, std::size(checkpoints_)); ++age) {
    const Checkpoint& checkpoint =
        checkpoints_[(checkpoint_count_ - age) % std::size(checkpoints_)];
    if (checkpoint.time < start + microsecond) break;
    overhead_then = checkpoint.overhead;
  }
  return overhead_ - overhead_then;
}

SpanHandle CallStack::begin_span(const SpanKind& kind, const void* stack_pointer) {
  Node* node =
      tree_.find(frames_[depth_]->node, {kind.name, kind.site, kind.region, kind.instance});
  if (node == nullptr) node = add_span_node(kind);
  if (node == nullptr) return no_span;
  if (depth_ + 1 == frames_made_) {
    const bool has_room = add_frames();
    if (!has_room) return no_span;
  }

  Frame& frame = push(node, stack_pointer);
  if (node->calls_to_skip > 0) {
    --node->calls_to_skip;
    frame.timed = false;
    frame.folding = true;
    frame.start = coarse_now();
  } else {
    time_new_span();
  }
  if (depth_ < max_depth) return frame.handle;
  pop(SpanEnd::reached);
  return no_span;
}

DFT_NOINLINE void CallStack::time_new_span() {
  Frame& frame = *frames_[depth_];
  frame.start = now();
  clock_ = frame.start;
  frame.timed = true;
  frame.folding = count_and_choose_folding(*frame.node, frame.start);
}

DFT_NOINLINE bool CallStack::add_frames() {
  auto* const frames =
      static_cast<Frame*>(records::allocate_or_stop(frames_at_a_time * sizeof(Frame)));
  if (frames == nullptr) return false;
  for (Frame* frame = frames; frame != frames + frames_at_a_time && frames_made_ <= max_depth;
       ++frame, ++frames_made_) {
    frames_[frames_made_] = new (frame) Frame;
    frame->handle = frames_made_;
  }
  return true;
}

CallStack::Frame& CallStack::push(Node* node, const void* stack_pointer) {
  ++depth_;
  Frame& frame = *frames_[depth_];
  // The remainder names the frame. The rest changes with each use, so that a stale handle does not
  // match.
  frame.handle = (frame.handle + max_depth) % handle_count;
  frame.node = node;
  frame.must_write = false;
  frame.inherited = false;
  frame.overhead_at_start = overhead_;
  frame.folded_time_at_start = folded_time_;
  frame.stack_pointer = stack_pointer;
  frame.tags.clear();
  return frame;
}

void CallStack::end_span(SpanHandle span, const void* stack_pointer) {
  if (frames_[depth_]->handle != span) return end_outer_span(span, stack_pointer);
  pop(SpanEnd::reached);
}

DFT_NOINLINE void CallStack::end_outer_span(SpanHandle span, const void* stack_pointer) {
  const Frame* frame = find_frame(span);
  if (frame == nullptr) return;
  // Spans that began deeper in the machine's stack were left by longjmp, or lack their END. Others
  // overlap this one.
  while (frames_[depth_] != frame && frames_[depth_]->stack_pointer < stack_pointer)
    pop(SpanEnd::missing);
  if (frames_[depth_] != frame) return remove_outer_span(frame, now());
  pop(SpanEnd::reached);
}

void CallStack::end_span_at(SpanHandle span, Nanoseconds end) {
  if (const Frame* frame = find_frame(span)) remove_outer_span(frame, end);
}

void CallStack::end_all_spans() {
  while (depth_ != 0) pop(SpanEnd::missing);
  write_folds();
}

void CallStack::pop(SpanEnd how) {
  Frame& frame = *frames_[depth_];
  if (frame.timed) return finish_timed(now(), how);

  Node& node = *frame.node;
  const Nanoseconds elapsed = coarse_now() - frame.start;
  // A tick seldom falls in a short call, so if much time has passed too, it probably passed in this
  // one.
  if (elapsed != 0 && now() - clock_ >= worthwhile_interval) stop_sampling(node);
  if (how == SpanEnd::missing || is_surely_slow(elapsed)) {
    const Nanoseconds end = now();
    write_folds_before(end);
    return finish_timed(end, how);
  }
  --depth_;
  const double duration =
      std::max(node.usual_own_time, 0.0) + folded_time_ - frame.folded_time_at_start;
  Fold& fold = add_to_fold(node, clock_, clock_, duration, frame.folded_time_at_start);
  fold.overhead += overhead_ - frame.overhead_at_start;
  overhead_ += costs.skipped_call;
}

DFT_NOINLINE void CallStack::finish_timed(Nanoseconds end, SpanEnd how) {
  Frame& frame = *frames_[depth_];
  Node& node = *frame.node;
  end = std::max(end, frame.start);
  clock_ = end;
  const double own_time =
      without_clock_cost(frame.start, end) - (folded_time_ - frame.folded_time_at_start);
  if (own_time >= worthwhile_interval && !frame.must_write) stop_sampling(node);
  if (frame.inherited && !frame.must_write) {
    --depth_;  // The parent writes it, and this child did nothing in it.
    return;
  }
  if (frame.must_write || !frame.folding || how == SpanEnd::missing ||
      stands_out(node, frame.start, end)) {
    write_folds();
    if (node.timed_calls == 1) tree_.set_label(node, frame.tags.view());
    write_span(frame, depth_, end, how);
    --depth_;
    charge_since(end);
    return;
  }

  const double duration = without_clock_cost(frame.start, end);
  --depth_;
  Fold& fold = add_to_fold(node, frame.start, end, duration, frame.folded_time_at_start);
  fold.overhead += overhead_ - frame.overhead_at_start;
  overhead_ += costs.timed_call;

  learn_own_time(node, own_time);
}

// Ends a span while others that began inside it stay open. From now on they are its caller's
// callees.
void CallStack::remove_outer_span(const Frame* frame, Nanoseconds end) {
  write_folds();
  Frame** const position = std::find(frames_, frames_ + depth_, frame);
  write_span(*frame, static_cast<std::uint32_t>(position - frames_), std::max(end, frame->start),
             SpanEnd::reached);
  std::rotate(position, position + 1, frames_ + depth_ + 1);
  --depth_;
  rebuild_tree(tree_.arena().capacity);
}

// A span that was not being timed needs a start once something inside it is written. It began as
// long before `time` as its folded callees took, or earlier if the coarse clock says so.
void CallStack::time_open_spans(Nanoseconds time) {
  double folded_time = folded_time_;
  for (std::uint32_t depth = depth_; !frames_[depth]->must_write; --depth) {
    Frame& frame = *frames_[depth];
    if (!frame.timed) {
      Nanoseconds start = time - static_cast<Nanoseconds>(folded_time - frame.folded_time_at_start);
      const Nanoseconds coarse_start = now() - (coarse_now() - frame.start);
      if (is_surely_slow(start - coarse_start)) start = coarse_start;
      frame.start = std::min(std::max(start, last_record_end_), time);
      frame.timed = true;
    }
    time = frame.start;
    folded_time = frame.folded_time_at_start;
  }
}

// Counts a timed call of the node, and says whether to fold it.
bool CallStack::count_and_choose_folding(Node& node, Nanoseconds start) {
  const bool follows_closely = start - node.last_start < worthwhile_interval;
  node.last_start = start;
  ++node.timed_calls;
  if (settings.every_call || node.timed_calls == 1) return false;
  return (follows_closely && node.timed_calls > calls_before_folding) || !can_afford_records(start);
}

// Whether a call of a frequent node is written all the same. The call that ends a window is, which
// writes the fold.
bool CallStack::stands_out(const Node& node, Nanoseconds start, Nanoseconds end) const {
  if (node.fold.calls != 0 && end - node.fold.first_start > fold_window) return true;
  return end - start >= always_slow ||
         (end - start >= worthwhile_interval && can_afford_records(end));
}

bool CallStack::can_afford_records(Nanoseconds time) const {
  return (spent_on_records_ - allowance) * share_divisor < time - started_;
}

Fold& CallStack::add_to_fold(Node& node, Nanoseconds start, Nanoseconds end, double duration,
                             double folded_time_at_start) {
  folded_time_ = folded_time_at_start + duration;
  Fold& fold = node.fold;
  if (fold.calls == 0) {
    fold.first_start = start;
    Node& parent = *node.parent;
    if (parent.first_folded == nullptr) {
      parent.first_folded = &node;
    } else {
      parent.last_folded->next_folded = &node;
    }
    parent.last_folded = &node;
  }
  ++fold.calls;
  fold.time += duration;
  fold.last_end = end;
  fold.longest = std::max(fold.longest, duration);
  return fold;
}

DFT_NOINLINE void CallStack::write_folds_before(Nanoseconds time) {
  time_open_spans(time);
  // A span that must be written has had the folds beside it written already.
  std::uint32_t depth = depth_;
  while (!frames_[depth]->must_write) --depth;
  for (; depth <= depth_; ++depth) {
    writer_.write_folds_under(*frames_[depth]->node, depth);
    frames_[depth]->must_write = true;
  }
}

void CallStack::write_open_spans(Nanoseconds end) {
  for (std::uint32_t depth = depth_; depth != 0; --depth) {
    write_span(*frames_[depth], depth, std::max(end, frames_[depth]->start), SpanEnd::missing);
  }
}

void CallStack::write_span(const Frame& frame, std::uint32_t depth, Nanoseconds end, SpanEnd how) {
  const double overhead = overhead_ - frame.overhead_at_start;
  const bool unended = how == SpanEnd::missing;
  const std::string_view tags = frame.folding ? frame.node->label : frame.tags.view();
  writer_.write_span(*frame.node, {frame.start, end, overhead, unended, frame.inherited, tags},
                     depth);
}

DFT_NOINLINE Node* CallStack::add_call_node(const LibcCall& call, std::uint32_t variant) {
  Node model;
  model.key = {call.call, call.label, call.file, variant};
  model.call = call.call;
  return add_node(model);
}

DFT_NOINLINE Node* CallStack::add_span_node(const SpanKind& kind) {
  Node model;
  model.key = {kind.name, kind.site, kind.region, kind.instance};
  model.name = kind.name;
  model.category = kind.category;
  // The kit's header makes C++ spans through the C interface.
  model.type =
      std::string_view(kind.category) == category::cpp_app ? RecordType::cpp_app : kind.type;
  return add_node(model);
}

Node* CallStack::add_node(const Node& model) {
  if (!tree_.has_room(depth_)) {
    const Nanoseconds time = now();
    write_folds();
    if (!rebuild_tree(tree_.larger_capacity(depth_))) return nullptr;
    charge_since(time);
  }
  return tree_.add(model, frames_[depth_]->node);
}

// Starts a tree that has only the open spans. Folds that were not written are dropped.
bool CallStack::rebuild_tree(std::size_t capacity) {
  CallTree::Arena old{};
  if (!tree_.restart(capacity, old)) return false;
  for (std::uint32_t depth = 1; depth <= depth_; ++depth) {
    frames_[depth]->node = tree_.add(*frames_[depth]->node, frames_[depth - 1]->node);
  }
  release_pages(old.memory, old.capacity);
  return true;
}

void CallStack::restart_accounts() {
  started_ = now();
  clock_ = started_;
  last_record_end_ = started_;
  spent_on_records_ = 0;
  checkpoint_count_ = 0;
  overhead_ = 0;
}

// Books the time since `time`, which went on writing records, as the guard's own.
DFT_NOINLINE void CallStack::charge_since(Nanoseconds time) {
  clock_ = std::max(now(), time);
  last_record_end_ = clock_;
  spent_on_records_ += clock_ - time;
  overhead_ += static_cast<double>(clock_ - time) + costs.timed_call;
}

CallStack::Frame* CallStack::find_frame(SpanHandle span) const {
  for (std::uint32_t depth = depth_; depth != 0; --depth) {
    if (frames_[depth]->handle == span) return frames_[depth];
  }
  return nullptr;
}

SpanHandle CallStack::find_span(const char* name) const {
  for (std::uint32_t depth = depth_; depth != 0; --depth) {
    if (frames_[depth]->node->key.what == name) return frames_[depth]->handle;
  }
  return no_span;
}

}  // namespace dft::guard
