// How the processes of a run, and the threads of an OpenMP team, differ from each other.
#pragma once

#include <string>
#include <vector>

#include "report/profile/profile.h"

namespace dft::report {

// The processes that should be alike: the whole traces of one program in one job, without forked
// children. Of several such programs it is the one with the most events, which leaves out wrapper
// scripts and helpers.
std::vector<const Rank*> peers_among(const std::vector<Rank>& ranks);

// How unevenly one quantity is spread over the peers.
struct Imbalance {
  std::string of;  // A comp, or one of the three below.
  bool is_time = true;
  std::uint64_t least = 0;
  double mean = 0;
  std::uint64_t most = 0;
  std::string most_in{};

  static constexpr const char* io_calls = "in I/O calls";
  static constexpr const char* bytes_read = "bytes read";
  static constexpr const char* bytes_written = "bytes written";

  double ratio() const { return static_cast<double>(most) / mean; }
};

// Empty for fewer than two peers. Quantities that are 0 are left out.
std::vector<Imbalance> imbalances(const std::vector<const Rank*>& peers,
                                  const std::vector<std::string>& comps);

// With the function that opened the regions. First come those where the busiest thread is furthest
// from the mean.
std::vector<std::pair<LabelId, Team>> teams_by_time_lost(const Profile& profile);

}  // namespace dft::report
