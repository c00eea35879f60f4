#include "report/profile/nesting.h"

#include <algorithm>
#include <optional>
#include <queue>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

namespace dft::report {
namespace {

struct Frame {
  NodeId node;
  CallRecord call;
};

// Follows the rule under "Who called whom" in docs/traces.md.
class DepthNester {
 public:
  DepthNester(const CallTree& tree, Accumulator& accumulator)
      : tree_(tree), accumulator_(accumulator) {}

  // Whether the regions that the thread works for have their places in the tree.
  bool is_ready_for(const Thread& thread) const {
    return std::all_of(thread.works_for.begin(), thread.works_for.end(),
                       [this](std::uint64_t region) { return region_nodes_.count(region) != 0; });
  }

  void add_thread(const Thread& thread) {
    accumulator_.begin_thread(thread.is_main);
    for (CallLog::Backwards backwards(thread.log); !backwards.done();) add(backwards.next());
    stack_.clear();
    accumulator_.end_thread();
  }

  const IrregularSpans& irregular() const { return irregular_; }

 private:
  static bool encloses(const CallRecord& caller, const CallRecord& call) {
    if (caller.depth != call.depth) return caller.depth < call.depth;
    return caller.is(CallRecord::off_stack) && caller.duration != 0 && call.start >= caller.start;
  }

  // If its caller did not end either, the whole process ended there, which is no fault of the span.
  static bool was_abandoned(const CallRecord& call, const CallRecord& caller) {
    return call.is(CallRecord::unended) && !caller.is(CallRecord::unended) &&
           !caller.is(CallRecord::off_stack);
  }

  // A worker's share stands under its region, and any other outermost call at the top level.
  NodeId parent_of_outermost(const CallRecord& call) const {
    if (!call.is(CallRecord::omp_thread)) return CallTree::root;
    const auto region = region_nodes_.find(call.region);
    return region != region_nodes_.end() ? region->second : CallTree::root;
  }

  void add(CallRecord call) {
    while (!stack_.empty() && !encloses(stack_.back().call, call)) stack_.pop_back();
    accumulator_.add_to_activity(call);
    NodeId node = CallTree::root;
    if (stack_.empty()) {
      node = accumulator_.add_outermost(call, parent_of_outermost(call));
    } else {
      const Frame& caller = stack_.back();
      // A barrier belongs to the thread of the share that it is in.
      if (!call.is(CallRecord::omp_thread)) call.thread = caller.call.thread;
      if (was_abandoned(call, caller.call)) {
        irregular_.abandoned[tree_.label(call.label).qualified_name()] += call.calls;
      }
      node = accumulator_.add(call, caller.node);
    }
    if (call.is(CallRecord::omp_parallel)) region_nodes_[call.region] = node;
    stack_.push_back({node, call});
  }

  const CallTree& tree_;
  Accumulator& accumulator_;
  std::vector<Frame> stack_;
  std::unordered_map<std::uint64_t, NodeId> region_nodes_;
  IrregularSpans irregular_;
};

// Finds the spans that were never ended, and that DFTracer closed at FINI. Such a span lasts until
// no further call begins, and it outlives a span in which it began. Returns their positions,
// counted from the log's end.
std::unordered_set<std::size_t> find_open_at_fini(const CallLog& log) {
  std::unordered_set<std::size_t> found;
  // The start and position of each span that lasts to the end, with the latest start on top.
  std::priority_queue<std::pair<Nanoseconds, std::size_t>> candidates;
  CallLog::Backwards backwards(log);
  for (std::size_t position = 0; !backwards.done(); ++position) {
    const CallRecord call = backwards.next();
    while (!candidates.empty() && candidates.top().first > call.start) {
      const auto [start, candidate] = candidates.top();
      if (start < call.end()) found.insert(candidate);
      candidates.pop();
    }
    if (call.end() >= log.latest_start()) candidates.emplace(call.start, position);
    if (candidates.empty()) break;
  }
  return found;
}

// A tie is a call that took no time, in the very tick in which an enclosing call began. It may be
// inside that call, or may have come just before it. Ties are set aside until all is known.
struct Tie {
  LabelId label;
  FileId file;
  Operation operation;
  // Its caller is one of the nodes from `innermost` up to `outermost`.
  NodeId innermost;
  NodeId outermost;
  NodeId likeliest;

  auto fields() const { return std::tie(label, file, operation, innermost, outermost, likeliest); }
  bool operator<(const Tie& other) const { return fields() < other.fields(); }
};

class TimeNester {
 public:
  TimeNester(const CallTree& tree, Accumulator& accumulator)
      : tree_(tree), accumulator_(accumulator) {}

  void add_thread(Thread& thread) {
    accumulator_.begin_thread(thread.is_main);
    thread.log.sort_by_end();
    const auto open_at_fini = find_open_at_fini(thread.log);
    CallLog::Backwards backwards(thread.log);
    for (std::size_t position = 0; !backwards.done(); ++position) {
      const CallRecord call = backwards.next();
      if (open_at_fini.count(position) == 0) {
        add(call);
      } else {
        ++irregular_.open_at_fini[tree_.label(call.label).name];
        accumulator_.add_aside(call, "(open at FINI)");
      }
    }
    stack_.clear();
    accumulator_.end_thread();
  }

  // Call it after the last thread. All callers are chosen first, so that no tie guides another.
  void add_ties() {
    std::vector<std::pair<const CallRecord*, NodeId>> with_callers;
    with_callers.reserve(ties_.size());
    for (const auto& [tie, calls] : ties_) with_callers.emplace_back(&calls, caller_of(tie));
    for (const auto& [calls, caller] : with_callers) accumulator_.add(*calls, caller);
  }

  const IrregularSpans& irregular() const { return irregular_; }

 private:
  void add(const CallRecord& call) {
    while (!stack_.empty() && stack_.back().call.start > call.start) {
      const CallRecord& later = stack_.back().call;
      if (later.start < call.end()) ++irregular_.crossing[tree_.label(later.label).name];
      stack_.pop_back();
    }
    accumulator_.add_to_activity(call);
    if (call.duration == 0 && !stack_.empty() && stack_.back().call.start == call.start) {
      keep_tie(call);
      return;
    }
    const NodeId caller = stack_.empty() ? CallTree::root : stack_.back().node;
    stack_.push_back({accumulator_.add(call, caller), call});
  }

  void keep_tie(const CallRecord& call) {
    const auto [entry, added] = ties_.try_emplace(tie_of(call), call);
    if (added) return;
    entry->second.calls += call.calls;
    entry->second.bytes_read += call.bytes_read;
    entry->second.bytes_written += call.bytes_written;
  }

  bool is_likely_caller(const CallRecord& caller, const CallRecord& call) const {
    if (caller.duration == 0 || caller.label == call.label) return false;
    const Layer layer = tree_.label(caller.label).layer;
    if (layer == Layer::application) return true;
    // A system call has no callees, and a library's call has no annotated ones.
    const bool is_system_call = layer == Layer::libc || layer == Layer::process;
    return !is_system_call && !tree_.label(call.label).is_annotated();
  }

  Tie tie_of(const CallRecord& call) const {
    constexpr std::size_t most_candidates = 8;
    const NodeId innermost = stack_.back().node;
    NodeId outermost = innermost;
    std::optional<NodeId> likeliest;
    for (std::size_t up = 0; up < std::min(stack_.size(), most_candidates); ++up) {
      const Frame& frame = stack_[stack_.size() - 1 - up];
      if (frame.call.start != call.start) break;
      if (!likeliest && is_likely_caller(frame.call, call)) likeliest = frame.node;
      outermost = tree_.nodes()[frame.node].parent;
    }
    return {call.label, call.file, call.operation,
            innermost,  outermost, likeliest.value_or(outermost)};
  }

  // A tie goes where the same function was certainly called at some other time, if it was.
  NodeId caller_of(const Tie& tie) const {
    NodeId caller = tie.innermost;
    while (!tree_.find_child(caller, tie.label)) {
      if (caller == tie.outermost) return tie.likeliest;
      caller = tree_.nodes()[caller].parent;
    }
    return caller;
  }

  const CallTree& tree_;
  Accumulator& accumulator_;
  std::vector<Frame> stack_;
  std::map<Tie, CallRecord> ties_;  // Each record stands for all the calls of its tie.
  IrregularSpans irregular_;
};

}  // namespace

IrregularSpans nest_by_depth(std::vector<Thread*> threads, const CallTree& tree,
                             Accumulator& accumulator) {
  DepthNester nester(tree, accumulator);
  const auto is_ready = [&nester](const Thread* thread) { return nester.is_ready_for(*thread); };
  // A thread that opens regions goes before its workers. If no thread is ready, as in a cut trace,
  // the rest go as they are.
  while (!threads.empty()) {
    auto waiting = std::stable_partition(threads.begin(), threads.end(), is_ready);
    if (waiting == threads.begin()) waiting = threads.end();
    for (auto thread = threads.begin(); thread != waiting; ++thread) nester.add_thread(**thread);
    threads.erase(threads.begin(), waiting);
  }
  return nester.irregular();
}

IrregularSpans nest_by_time(const std::vector<Thread*>& threads, const CallTree& tree,
                            Accumulator& accumulator) {
  TimeNester nester(tree, accumulator);
  for (Thread* thread : threads) nester.add_thread(*thread);
  nester.add_ties();
  return nester.irregular();
}

}  // namespace dft::report
