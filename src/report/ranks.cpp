#include "report/ranks.h"

#include <algorithm>
#include <functional>

namespace dft::report {

std::vector<Imbalance> imbalances(const std::vector<Rank>& ranks, const std::vector<std::string>& comps) {
  std::vector<const Rank*> peers;
  for (const Rank& rank : ranks) {
    if (rank.process.state == trace::State::whole && !rank.process.forked) peers.push_back(&rank);
  }
  // Beside an MPI job, its launcher and other helpers are no peers.
  const auto unranked = [](const Rank* rank) { return !rank->process.rank; };
  if (!std::all_of(peers.begin(), peers.end(), unranked)) {
    peers.erase(std::remove_if(peers.begin(), peers.end(), unranked), peers.end());
  } else {
    const auto differ = [](const Rank* a, const Rank* b) { return a->process.program != b->process.program; };
    if (std::adjacent_find(peers.begin(), peers.end(), differ) != peers.end()) peers.clear();
  }
  std::vector<Imbalance> found;
  if (peers.size() < 2) return found;

  const auto measure = [&](Imbalance spread, const std::function<std::uint64_t(const Rank&)>& value_of) {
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
    measure({comp}, [&](const Rank& rank) {
      const auto entry = rank.by_comp.find(comp);
      return entry != rank.by_comp.end() ? entry->second.exclusive : 0;
    });
  }
  measure({"in I/O calls"}, [](const Rank& rank) { return rank.in_io_calls; });
  measure({"bytes read", false}, [](const Rank& rank) { return rank.all.bytes_read; });
  measure({"bytes written", false}, [](const Rank& rank) { return rank.all.bytes_written; });
  return found;
}

}  // namespace dft::report
