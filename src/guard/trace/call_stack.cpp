#include "guard/trace/call_stack.h"

#include <algorithm>
#include <new>

#include "dftracer/size_classes.h"
#include "guard/base/interpose.h"
#include "guard/trace/folding.h"

namespace dft::guard {
namespace {

// A thread takes memory only as it needs it, since batch systems limit the address space.
constexpr std::size_t frames_at_a_time = 8;

Nanoseconds coarse_tick = 0;  // The resolution of the coarse clock.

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
  return coarse_duration > coarse_tick + coarse_tick / 2;
}

double without_clock_cost(Nanoseconds start, Nanoseconds end) {
  return std::max(static_cast<double>(end - start) - costs.clock, 0.0);
}

}  // namespace

// Makes calls on a stack of its own, which writes nothing.
void CallStack::calibrate() {
  timespec tick{};
  clock_getres(CLOCK_REALTIME_COARSE, &tick);
  coarse_tick = to_nanoseconds(tick);
  auto* stack = static_cast<CallStack*>(allocate_pages(sizeof(CallStack)));
  if (stack == nullptr) return;
  const bool started = stack->start(CallWriter::no_thread);
  if (started) stack->measure_costs();
  release_pages(stack->tree_.arena().memory, stack->tree_.arena().capacity);
  release_pages(stack->frames_[0], frames_at_a_time * sizeof(Frame));
  release_pages(stack, sizeof(CallStack));
}

void CallStack::measure_costs() {
  const SpanKind kind{"a name of the usual length", "", RecordType::unknown, nullptr};
  const SpanHandle first = begin_span(kind, nullptr);
  Node& node = *frames_[1]->node;
  end_span(first, nullptr);
  node.timed_calls = calls_before_folding;
  const auto call_skipping = [&](std::int32_t calls_to_skip) {
    node.calls_to_skip = calls_to_skip;
    end_span(begin_span(kind, nullptr), nullptr);
  };
  costs.clock = time_of([] { now(); });
  costs.timed_call = time_of([&] { call_skipping(0); });
  costs.skipped_call = time_of([&] { call_skipping(1); });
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
  restart_clocks();
  return rebuild_tree(0);
}

void CallStack::continue_in_forked_child(int thread) {
  writer_.set_thread(thread);
  restart_clocks();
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
  const bool folding = count_and_choose_folding(*node, call.start, overhead_);
  if (!folding || stands_out(*node, call.start, end, overhead_)) {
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
  overhead_.add(costs.timed_call);
  // Finding the file behind a path takes far longer than the rest.
  if (call.fd == LibcCall::none) overhead_.add(static_cast<double>(now() - end));
}

void CallStack::record(Event event) {
  const Nanoseconds time = now();
  write_folds_before(std::min(event.start * microsecond, time));
  const double overhead = overhead_.since(event.start * microsecond);
  overhead_.add_checkpoint(time);
  writer_.write_relayed(event, overhead, depth_ + 1);
  // DFTracer's interceptors format a record right after the call ends, which is the cost of tracing
  // too.
  const Nanoseconds call_end = (event.start + event.duration) * microsecond + microsecond / 2;
  const bool was_intercepted = event.type == RecordType::mpi || event.type == RecordType::hdf5;
  charge_since(was_intercepted ? std::min(call_end, time) : time);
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
  // The last frame stays free, so that a span that is too deep can still be counted.
  pop(SpanEnd::reached);
  return no_span;
}

DFT_NOINLINE void CallStack::time_new_span() {
  Frame& frame = *frames_[depth_];
  frame.start = now();
  clock_ = frame.start;
  frame.timed = true;
  frame.folding = count_and_choose_folding(*frame.node, frame.start, overhead_);
}

DFT_NOINLINE bool CallStack::add_frames() {
  auto* const frames =
      static_cast<Frame*>(records::allocate_or_stop(frames_at_a_time * sizeof(Frame)));
  if (frames == nullptr) return false;
  for (std::size_t index = 0; index < frames_at_a_time && frames_made_ <= max_depth; ++index) {
    Frame* frame = new (frames + index) Frame;
    frame->handle = frames_made_;
    frames_[frames_made_] = frame;
    ++frames_made_;
  }
  return true;
}

CallStack::Frame& CallStack::push(Node* node, const void* stack_pointer) {
  ++depth_;
  Frame& frame = *frames_[depth_];
  // Modulo max_depth, a frame's handle is always the same, and no other frame's. The quotient
  // changes with each use, so that the handle of a span that has ended does not match.
  frame.handle = (frame.handle + max_depth) % handle_count;
  frame.node = node;
  frame.must_write = false;
  frame.inherited = false;
  frame.overhead_at_start = overhead_.total();
  frame.folded_time_at_start = folded_time_;
  frame.stack_pointer = stack_pointer;
  frame.tags.clear();
  return frame;
}

void CallStack::end_span(SpanHandle span, const void* stack_pointer) {
  if (frames_[depth_]->handle == span) {
    pop(SpanEnd::reached);
  } else {
    end_outer_span(span, stack_pointer);
  }
}

DFT_NOINLINE void CallStack::end_outer_span(SpanHandle span, const void* stack_pointer) {
  const Frame* frame = find_frame(span);
  if (frame == nullptr) return;
  // Spans that began deeper in the machine's stack were left by longjmp, or lack their END. Others
  // overlap this one.
  while (frames_[depth_] != frame && frames_[depth_]->stack_pointer < stack_pointer) {
    pop(SpanEnd::missing);
  }
  if (frames_[depth_] == frame) {
    pop(SpanEnd::reached);
  } else {
    remove_outer_span(frame, now());
  }
}

void CallStack::end_span_at(SpanHandle span, Nanoseconds end) {
  const Frame* frame = find_frame(span);
  if (frame != nullptr) remove_outer_span(frame, end);
}

void CallStack::end_all_spans() {
  while (depth_ != 0) pop(SpanEnd::missing);
  write_folds();
}

void CallStack::pop(SpanEnd how) {
  if (frames_[depth_]->timed) {
    finish_timed(now(), how);
  } else {
    finish_untimed(how);
  }
}

void CallStack::finish_untimed(SpanEnd how) {
  Frame& frame = *frames_[depth_];
  Node& node = *frame.node;
  const Nanoseconds elapsed = coarse_now() - frame.start;
  // The coarse clock seldom ticks during a short call. If it did, and much time has passed since
  // the last timed call, then this call was probably slow.
  if (elapsed != 0 && now() - clock_ >= worthwhile_interval) stop_sampling(node);
  if (how == SpanEnd::missing || is_surely_slow(elapsed)) {
    const Nanoseconds end = now();
    write_folds_before(end);
    finish_timed(end, how);
    return;
  }
  --depth_;
  const double duration =
      std::max(node.usual_own_time, 0.0) + folded_time_ - frame.folded_time_at_start;
  Fold& fold = add_to_fold(node, clock_, clock_, duration, frame.folded_time_at_start);
  fold.overhead += overhead_.total() - frame.overhead_at_start;
  overhead_.add(costs.skipped_call);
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
  const bool may_fold = frame.folding && !frame.must_write && how == SpanEnd::reached;
  if (!may_fold || stands_out(node, frame.start, end, overhead_)) {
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
  fold.overhead += overhead_.total() - frame.overhead_at_start;
  overhead_.add(costs.timed_call);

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
  const double overhead = overhead_.total() - frame.overhead_at_start;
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
    const bool rebuilt = rebuild_tree(tree_.larger_capacity(depth_));
    if (!rebuilt) return nullptr;
    charge_since(time);
  }
  return tree_.add(model, frames_[depth_]->node);
}

// Starts a tree that has only the open spans. Folds that were not written are dropped.
bool CallStack::rebuild_tree(std::size_t capacity) {
  CallTree::Arena old{};
  const bool restarted = tree_.restart(capacity, old);
  if (!restarted) return false;
  for (std::uint32_t depth = 1; depth <= depth_; ++depth) {
    frames_[depth]->node = tree_.add(*frames_[depth]->node, frames_[depth - 1]->node);
  }
  release_pages(old.memory, old.capacity);
  return true;
}

void CallStack::restart_clocks() {
  clock_ = now();
  last_record_end_ = clock_;
  overhead_.restart(clock_);
}

// Books the time since `time`, which went on writing records, as the guard's own.
DFT_NOINLINE void CallStack::charge_since(Nanoseconds time) {
  clock_ = std::max(now(), time);
  last_record_end_ = clock_;
  overhead_.add_writing(clock_ - time);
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
