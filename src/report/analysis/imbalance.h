// How much the processes of a run, and the threads of an OpenMP team, differ from each other. The
// measure is the largest value over the mean. It is taken over the whole run, so it does not show
// ranks that are slow in turns.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "report/profile/profile.h"

namespace dft::report {

using ProcessSelection = std::vector<const ProcessProfile*>;

// The processes that should be alike: the whole traces of one program in one job, without forked
// children. Of several such programs this takes the one with the most events, which leaves out
// wrapper scripts and helpers.
ProcessSelection comparable_processes(const std::vector<ProcessProfile>& processes);

// Something that each process has an amount of.
struct Quantity {
  enum class Kind { time_in_comp, time_in_io_calls, bytes_read, bytes_written };

  Kind kind;
  std::string comp{};

  std::string name() const;
  bool is_time() const { return kind == Kind::time_in_comp || kind == Kind::time_in_io_calls; }
  std::uint64_t amount_in(const ProcessProfile& process) const;
  bool operator==(const Quantity& other) const { return kind == other.kind && comp == other.comp; }
};

// How unevenly one quantity is spread over the processes.
struct Imbalance {
  Quantity quantity;
  std::uint64_t least = 0;
  double mean = 0;
  std::uint64_t most = 0;
  std::string most_in{};  // The label of a process.

  double ratio() const { return static_cast<double>(most) / mean; }
};

// One for each of the comps, and one for each other quantity, unless it is 0 in all processes.
// Fewer than two processes have none.
std::vector<Imbalance> find_imbalances(const ProcessSelection& processes,
                                       const std::vector<std::string>& comps);

// Each team, with the function that opened its regions. First come those whose busiest thread is
// furthest from the mean.
std::vector<std::pair<LabelId, Team>> teams_by_time_lost(const Profile& profile);

}  // namespace dft::report
