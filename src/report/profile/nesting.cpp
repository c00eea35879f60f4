#include "report/profile/nesting.h"

#include <algorithm>
#include <queue>

namespace dft::report {

// The positions, from the log's end, of the spans that outlived a span in which they began, and lasted until nothing
// more began.
std::unordered_set<std::size_t> Nester::find_open_at_fini(const SpanLog& log) {
  std::unordered_set<std::size_t> found;
  std::priority_queue<std::pair<Nanoseconds, std::size_t>> latest_starts;
  SpanLog::Backwards backwards(log);
  Span span;
  for (std::size_t position = 0; backwards.next(span); ++position) {
    for (; !latest_starts.empty() && latest_starts.top().first > span.start; latest_starts.pop()) {
      if (latest_starts.top().first < span.end()) found.insert(latest_starts.top().second);
    }
    if (span.end() >= log.latest_start()) latest_starts.emplace(span.start, position);
    if (latest_starts.empty()) break;
  }
  return found;
}

void Nester::add_thread(SpanLog& log) {
  log.put_in_order();
  const auto unended = find_open_at_fini(log);
  SpanLog::Backwards backwards(log);
  Span span;
  for (std::size_t position = 0; backwards.next(span); ++position) {
    if (unended.empty() || unended.count(position) == 0) {
      enter(span);
    } else {
      ++open_at_fini_[tree_.label(span.label).name];
      tree_.totals(tree_.child(tree_.aside("(open at FINI)"), span.label)) += span.totals();
    }
  }
  while (!stack_.empty()) leave();
}

void Nester::enter(const Span& span) {
  for (; !stack_.empty() && stack_.back().span.start > span.start; leave()) {
    if (const Span& later = stack_.back().span; later.start < span.end()) ++crossing_[tree_.label(later.label).name];
  }
  if (span.duration == 0 && !stack_.empty() && stack_.back().span.start == span.start) {
    ties_[tie_of(span)] += span.totals();
    return;
  }
  if (!stack_.empty()) stack_.back().in_callees += span.duration;
  stack_.push_back({tree_.child(stack_.empty() ? CallTree::root : stack_.back().node, span.label), span, 0});
}

void Nester::leave() {
  const Frame& frame = stack_.back();
  Totals totals = frame.span.totals();
  totals.exclusive = frame.span.duration - std::min(frame.in_callees, frame.span.duration);
  totals.longest_exclusive = totals.exclusive;
  tree_.totals(frame.node) += totals;
  stack_.pop_back();
}

Nester::Tie Nester::tie_of(const Span& span) const {
  constexpr int most_candidates = 8;
  const bool annotated = tree_.label(span.label).layer == Layer::application;
  std::optional<NodeId> likeliest;
  NodeId outermost = stack_.back().node;
  auto frame = stack_.rbegin();
  for (int count = 0; count < most_candidates && frame != stack_.rend() && frame->span.start == span.start; ++count) {
    const Layer layer = tree_.label(frame->span.label).layer;
    const bool may_call =
        layer == Layer::application || (layer != Layer::libc && layer != Layer::process && !annotated);
    if (!likeliest && may_call && frame->span.duration != 0 && frame->span.label != span.label) likeliest = frame->node;
    outermost = tree_.nodes()[frame->node].parent;
    ++frame;
  }
  return {span.label, stack_.back().node, outermost, likeliest.value_or(outermost)};
}

// A tie goes where the same function was certainly called at some other time.
void Nester::place_ties() {
  std::vector<NodeId> callers;
  callers.reserve(ties_.size());
  for (const auto& [tie, totals] : ties_) {
    NodeId caller = tie.innermost;
    while (caller != tie.outermost && !tree_.find_child(caller, tie.label)) caller = tree_.nodes()[caller].parent;
    callers.push_back(tree_.find_child(caller, tie.label) ? caller : tie.likeliest);
  }
  auto caller = callers.begin();
  for (const auto& [tie, totals] : ties_) tree_.totals(tree_.child(*caller++, tie.label)) += totals;
}

}  // namespace dft::report
