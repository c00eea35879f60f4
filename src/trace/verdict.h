// Says whether a run's traces can be believed, and if not, the likely cause and its fix. It looks
// only at the summaries of the processes. The report adds what the call tree and the source show.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "support/diagnostic.h"
#include "trace/summary.h"

namespace dft::trace {

// What DFTracer leaves out of a trace that was made without the guard.
inline constexpr const char* openat_gap =
    "DFTracer does not record files opened with openat(AT_FDCWD, ...)";
inline constexpr const char* exit_gap =
    "without the guard, DFTracer can drop the spans that are open when a process exits, "
    "such as main's";

struct Expectation {
  // The least number of processes, not counting forked children.
  std::optional<std::size_t> processes{};
  // Whether annotated functions should appear. A preloaded program need never have any.
  bool application_events = true;
};

// Errors mean that data was lost: no trace, an empty, cut or unwritable one, missing ranks, broken
// or missing lines. Warnings mean that the traces hold less than they could.
std::vector<Diagnostic> judge(std::vector<Process> processes, const Expectation& expected = {});

// "2 processes, all whole; 1,204 events: 400 application, 804 I/O"
std::string describe(const std::vector<Process>& processes);

}  // namespace dft::trace
