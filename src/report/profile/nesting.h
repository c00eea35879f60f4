// Works out who called whom in one process, and gives each call to the accumulator with its caller.
//
// The guard writes each call's depth, which settles the question. Other traces have only times.
// There a call is inside the call that encloses it, and the clock's tick leaves some doubt about
// very short ones. Both methods read a thread's log backwards, with a stack of the calls that
// enclose the current one.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "report/profile/accumulator.h"
#include "report/profile/call_log.h"
#include "report/profile/call_tree.h"

namespace dft::report {

using CountsByName = std::map<std::string, std::uint64_t>;

struct Thread {
  CallLog log{};
  bool is_main = false;
  std::set<std::uint64_t> works_for{};  // The OpenMP regions that other threads opened for it.
};

// Spans that were not ended as they should be.
struct IrregularSpans {
  CountsByName open_at_fini;  // DFTracer 2.1 and later close them at FINI.
  CountsByName crossing;      // They began inside a span and ended after it.
  CountsByName abandoned;     // The guard ended them when their caller ended.
};

IrregularSpans nest_by_depth(std::vector<Thread*> threads, const CallTree& tree,
                             Accumulator& accumulator);

IrregularSpans nest_by_time(const std::vector<Thread*>& threads, const CallTree& tree,
                            Accumulator& accumulator);

}  // namespace dft::report
