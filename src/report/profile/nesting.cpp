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
  Span span;
};

// The rule is that of docs/traces.md, "Who called whom".
class DepthNester {
 public:
  DepthNester(const CallTree& tree, Ledger& ledger) : tree_(tree), ledger_(ledger) {}

  // Whether the regions that the thread works for have their places in the tree.
  bool is_ready_for(const Thread& thread) const {
    return std::all_of(thread.works_for.begin(), thread.works_for.end(),
                       [this](std::uint64_t region) { return regions_.count(region) != 0; });
  }

  void add_thread(const Thread& thread) {
    ledger_.begin_thread(thread.is_main);
    for (SpanLog::Backwards backwards(thread.log); !backwards.done();) enter(backwards.next());
    stack_.clear();
    ledger_.end_thread();
  }

  const IrregularSpans& irregular() const { return irregular_; }

 private:
  static bool encloses(const Span& caller, const Span& span) {
    if (caller.depth != span.depth) return caller.depth < span.depth;
    return caller.is(Span::off_stack) && caller.duration != 0 && span.start >= caller.start;
  }

  void enter(Span span) {
    while (!stack_.empty() && !encloses(stack_.back().span, span)) stack_.pop_back();
    ledger_.plot(span);
    NodeId node = CallTree::root;
    if (stack_.empty()) {
      const auto region = span.is(Span::omp_thread) ? regions_.find(span.region) : regions_.end();
      node = ledger_.add(span, region != regions_.end() ? region->second : CallTree::root, false);
    } else {
      const Span& caller = stack_.back().span;
      if (!span.is(Span::omp_thread)) span.thread = caller.thread;
      if (span.is(Span::unended) && !caller.is(Span::unended) && !caller.is(Span::off_stack)) {
        irregular_.abandoned[tree_.label(span.label).qualified_name()] += span.calls;
      }
      node = ledger_.add(span, stack_.back().node);
    }
    if (span.is(Span::omp_parallel)) regions_[span.region] = node;
    stack_.push_back({node, span});
  }

  const CallTree& tree_;
  Ledger& ledger_;
  std::vector<Frame> stack_;
  std::unordered_map<std::uint64_t, NodeId> regions_;
  IrregularSpans irregular_;
};

// The positions, from the log's end, of the spans that outlived a span in which they began, and
// lasted until nothing more began.
std::unordered_set<std::size_t> find_open_at_fini(const SpanLog& log) {
  std::unordered_set<std::size_t> found;
  std::priority_queue<std::pair<Nanoseconds, std::size_t>> latest_starts;
  SpanLog::Backwards backwards(log);
  for (std::size_t position = 0; !backwards.done(); ++position) {
    const Span span = backwards.next();
    for (; !latest_starts.empty() && latest_starts.top().first > span.start; latest_starts.pop()) {
      if (latest_starts.top().first < span.end()) found.insert(latest_starts.top().second);
    }
    if (span.end() >= log.latest_start()) latest_starts.emplace(span.start, position);
    if (latest_starts.empty()) break;
  }
  return found;
}

class TimeNester {
 public:
  TimeNester(const CallTree& tree, Ledger& ledger) : tree_(tree), ledger_(ledger) {}

  void add_thread(Thread& thread) {
    ledger_.begin_thread(thread.is_main);
    thread.log.put_in_order();
    const auto open_at_fini = find_open_at_fini(thread.log);
    SpanLog::Backwards backwards(thread.log);
    for (std::size_t position = 0; !backwards.done(); ++position) {
      const Span span = backwards.next();
      if (open_at_fini.empty() || open_at_fini.count(position) == 0) {
        enter(span);
      } else {
        ++irregular_.open_at_fini[tree_.label(span.label).name];
        ledger_.add_aside(span, "(open at FINI)");
      }
    }
    stack_.clear();
    ledger_.end_thread();
  }

  // A tie goes where the same function was certainly called at some other time. Call it after the
  // last thread.
  void place_ties() {
    std::vector<std::pair<const Span*, NodeId>> placed;
    placed.reserve(ties_.size());
    for (const auto& [tie, calls] : ties_) {
      NodeId caller = tie.innermost;
      while (caller != tie.outermost && !tree_.find_child(caller, tie.label))
        caller = tree_.nodes()[caller].parent;
      placed.emplace_back(&calls, tree_.find_child(caller, tie.label) ? caller : tie.likeliest);
    }
    for (const auto& [calls, caller] : placed) ledger_.add(*calls, caller);
  }

  const IrregularSpans& irregular() const { return irregular_; }

 private:
  // A call that took no time, in the tick in which its would-be caller began: it may as well have
  // come just before.
  struct Tie {
    LabelId label;
    FileId file;
    Operation operation;
    NodeId innermost;  // It belongs under one of the nodes from here up to `outermost`.
    NodeId outermost;
    NodeId likeliest;

    auto fields() const {
      return std::tie(label, file, operation, innermost, outermost, likeliest);
    }
    bool operator<(const Tie& other) const { return fields() < other.fields(); }
  };

  void enter(const Span& span) {
    for (; !stack_.empty() && stack_.back().span.start > span.start; stack_.pop_back()) {
      const Span& later = stack_.back().span;
      if (later.start < span.end()) ++irregular_.crossing[tree_.label(later.label).name];
    }
    ledger_.plot(span);
    if (span.duration == 0 && !stack_.empty() && stack_.back().span.start == span.start) {
      add_tie(span);
    } else {
      stack_.push_back(
          {ledger_.add(span, stack_.empty() ? CallTree::root : stack_.back().node), span});
    }
  }

  void add_tie(const Span& span) {
    const auto [entry, added] = ties_.try_emplace(tie_of(span), span);
    if (added) return;
    entry->second.calls += span.calls;
    entry->second.bytes_read += span.bytes_read;
    entry->second.bytes_written += span.bytes_written;
  }

  Tie tie_of(const Span& span) const {
    constexpr int most_candidates = 8;
    const bool annotated = tree_.label(span.label).is_annotated();
    std::optional<NodeId> likeliest;
    NodeId outermost = stack_.back().node;
    auto frame = stack_.rbegin();
    for (int count = 0;
         count < most_candidates && frame != stack_.rend() && frame->span.start == span.start;
         ++count) {
      // A system call has no callees, and a library's call has no annotated ones.
      const Layer layer = tree_.label(frame->span.label).layer;
      const bool may_call = layer == Layer::application ||
                            (layer != Layer::libc && layer != Layer::process && !annotated);
      if (!likeliest && may_call && frame->span.duration != 0 && frame->span.label != span.label) {
        likeliest = frame->node;
      }
      outermost = tree_.nodes()[frame->node].parent;
      ++frame;
    }
    return {span.label,         span.file, span.operation,
            stack_.back().node, outermost, likeliest.value_or(outermost)};
  }

  const CallTree& tree_;
  Ledger& ledger_;
  std::vector<Frame> stack_;
  std::map<Tie, Span> ties_;  // Each span stands for all the calls of its tie.
  IrregularSpans irregular_;
};

}  // namespace

IrregularSpans nest_by_depth(std::vector<Thread*> threads, const CallTree& tree, Ledger& ledger) {
  DepthNester nester(tree, ledger);
  // A thread that opens regions goes before its workers. If no thread is ready, as in a cut trace,
  // the rest go as they are, and a share whose region is unknown stands at the top level.
  while (!threads.empty()) {
    auto waiting = std::stable_partition(threads.begin(), threads.end(), [&](const Thread* thread) {
      return nester.is_ready_for(*thread);
    });
    if (waiting == threads.begin()) waiting = threads.end();
    std::for_each(threads.begin(), waiting,
                  [&](const Thread* thread) { nester.add_thread(*thread); });
    threads.erase(threads.begin(), waiting);
  }
  return nester.irregular();
}

IrregularSpans nest_by_time(const std::vector<Thread*>& threads, const CallTree& tree,
                            Ledger& ledger) {
  TimeNester nester(tree, ledger);
  for (Thread* thread : threads) nester.add_thread(*thread);
  nester.place_ties();
  return nester.irregular();
}

}  // namespace dft::report
