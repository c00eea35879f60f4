// Works out who called whom in one process, and gives each record to the ledger with its caller.
//
// The guard writes each record's depth, which settles it. Other traces have only times: a call is
// inside the call that encloses it, and the clock's tick leaves some doubt about very short ones.
// Both ways read a thread's log backwards, with a stack of the calls that enclose the current one.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "report/profile/call_tree.h"
#include "report/profile/ledger.h"
#include "report/profile/span_log.h"

namespace dft::report {

using CountsByName = std::map<std::string, std::uint64_t>;

struct Thread {
  SpanLog log{};
  bool is_main = false;
  std::set<std::uint64_t> works_for{};  // The OpenMP regions that other threads opened for it.
};

// Spans that were not ended as they should be.
struct IrregularSpans {
  CountsByName open_at_fini;  // DFTracer 2.1 and later close them at FINI.
  CountsByName crossing;      // They began inside a span and ended after it.
  CountsByName abandoned;     // The guard ended them when their caller ended.
};

IrregularSpans nest_by_depth(std::vector<Thread*> threads, const CallTree& tree, Ledger& ledger);
IrregularSpans nest_by_time(const std::vector<Thread*>& threads, const CallTree& tree,
                            Ledger& ledger);

}  // namespace dft::report
