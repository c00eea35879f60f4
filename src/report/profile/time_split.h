// Splits a process's wall time by comp, so that the parts add up to it.
//
// `io` and `comm` are measured: they are the time inside such calls. A function's tag says what it
// calls, not what it spends its own time on. So the own time of a function that is tagged `io` or
// `comm` is `other`, unless the function only wraps those calls. The split follows the main thread,
// and of the other threads it shows only the I/O.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "report/profile/call_tree.h"

namespace dft::report {

// The comps that the split itself assigns. Any other is the tag of a function.
namespace comp {
inline constexpr std::string_view io = "io";
inline constexpr std::string_view comm = "comm";
// For a child process, or for the other threads of an OpenMP team.
inline constexpr std::string_view waiting = "waiting";
inline constexpr std::string_view other = "other";
inline constexpr std::string_view tracing = "tracing";
inline constexpr std::string_view unexplained = "unexplained";
}  // namespace comp

// By comp. `exclusive` is its share of the wall time. The calls and bytes are those of all threads.
using TimeSplit = std::map<std::string, Totals, std::less<>>;

// By node: the comp that its exclusive time counts as.
std::vector<std::string_view> comp_of_nodes(const CallTree& tree);

struct ProcessTimes {
  Nanoseconds wall = 0;
  std::vector<Nanoseconds> main_thread;  // Exclusive time by node.
  Nanoseconds io_beside_main_thread = 0;
  Nanoseconds overhead = 0;
};

TimeSplit split_time(const CallTree& tree, const ProcessTimes& times);

// 0 if the split lacks that comp.
Nanoseconds time_of(const TimeSplit& split, std::string_view comp);

}  // namespace dft::report
