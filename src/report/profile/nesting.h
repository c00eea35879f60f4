// Works out who called whom from the times of one process's calls.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <unordered_set>

#include "report/profile/call_tree.h"
#include "report/profile/span_log.h"

namespace dft::report {

using CountsByName = std::map<std::string, std::uint64_t>;

class Nester {
 public:
  explicit Nester(CallTree& tree) : tree_(tree) {}

  void add_thread(SpanLog& log);

  // Call once, after the last thread.
  void place_ties();

  // Spans that were never ended, which DFTracer 2.1 and later close at FINI.
  const CountsByName& open_at_fini() const { return open_at_fini_; }

  // Other spans that began inside a span and ended after it.
  const CountsByName& crossing() const { return crossing_; }

 private:
  struct Frame {
    NodeId node;
    Span span;
    Nanoseconds in_callees;
  };

  // A call that took no time, in the tick in which its would-be caller began: it may as well have come just before.
  struct Tie {
    LabelId label;
    NodeId innermost;  // It belongs under one of the nodes from here up to `outermost`.
    NodeId outermost;
    NodeId likeliest;

    bool operator<(const Tie& other) const {
      return std::tie(label, innermost, outermost, likeliest) <
             std::tie(other.label, other.innermost, other.outermost, other.likeliest);
    }
  };

  static std::unordered_set<std::size_t> find_open_at_fini(const SpanLog& log);
  void enter(const Span& span);
  void leave();
  Tie tie_of(const Span& span) const;

  CallTree& tree_;
  std::vector<Frame> stack_;
  std::map<Tie, Totals> ties_;
  CountsByName open_at_fini_;
  CountsByName crossing_;
};

}  // namespace dft::report
