#include "report/ranks.h"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

namespace dft::report {

std::vector<const Rank*> peers_among(const std::vector<Rank>& ranks) {
  struct Program {
    std::vector<const Rank*> ranks;
    std::uint64_t events = 0;
  };
  const bool any_ranked =
      std::any_of(ranks.begin(), ranks.end(), [](const Rank& rank) { return rank.process.rank; });
  std::map<std::tuple<std::string_view, std::string_view>, Program> programs;
  for (const Rank& rank : ranks) {
    const trace::Process& process = rank.process;
    if (process.state != trace::State::whole || process.forked || (any_ranked && !process.rank))
      continue;
    Program& program = programs[{process.job, process.program}];
    program.ranks.push_back(&rank);
    program.events += process.events;
  }
  const auto busiest = std::max_element(
      programs.begin(), programs.end(),
      [](const auto& a, const auto& b) { return a.second.events < b.second.events; });
  return busiest != programs.end() ? busiest->second.ranks : std::vector<const Rank*>();
}

std::vector<Imbalance> imbalances(const std::vector<const Rank*>& peers,
                                  const std::vector<std::string>& comps) {
  std::vector<Imbalance> found;
  if (peers.size() < 2) return found;

  const auto measure = [&](Imbalance spread,
                           const std::function<std::uint64_t(const Rank&)>& value_of) {
    spread.least = value_of(*peers.front());
    for (const Rank* peer : peers) {
      const std::uint64_t value = value_of(*peer);
      if (value > spread.most) spread.most_in = peer->process.label();
      spread.most = std::max(spread.most, value);
      spread.least = std::min(spread.least, value);
      spread.mean += static_cast<double>(value);
    }
    spread.mean /= static_cast<double>(peers.size());
    if (spread.most != 0) found.push_back(std::move(spread));
  };
  for (const auto& comp : comps) {
    measure({comp}, [&comp](const Rank& rank) { return time_of(rank.by_comp, comp); });
  }
  measure({Imbalance::io_calls}, &Rank::in_io_calls);
  measure({Imbalance::bytes_read, false}, &Rank::bytes_read);
  measure({Imbalance::bytes_written, false}, &Rank::bytes_written);
  return found;
}

std::vector<std::pair<LabelId, Team>> teams_by_time_lost(const Profile& profile) {
  std::vector<std::pair<LabelId, Team>> teams(profile.teams.begin(), profile.teams.end());
  const auto time_lost = [](const Team& team) { return team.most_work - team.mean_work; };
  std::stable_sort(teams.begin(), teams.end(), [&time_lost](const auto& a, const auto& b) {
    return time_lost(a.second) > time_lost(b.second);
  });
  return teams;
}

}  // namespace dft::report
