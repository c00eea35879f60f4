#include "report/runs.h"

#include <sys/stat.h>

#include <algorithm>
#include <set>

namespace dft::report {
namespace {

using trace::Nanoseconds;
using ProcessList = std::vector<const trace::Process*>;

constexpr Nanoseconds one_second = 1'000'000'000;

// How far the clocks of one job's nodes, or their moments of starting, may be apart.
constexpr Nanoseconds job_skew = 60 * one_second;

Nanoseconds modified_at(const trace::Process& process) {
  struct stat status {};
  if (stat(process.file.c_str(), &status) != 0) return 0;
  return static_cast<Nanoseconds>(status.st_mtim.tv_sec) * one_second +
         static_cast<Nanoseconds>(status.st_mtim.tv_nsec);
}

// Joins each run to the one before it where `belongs` says so.
template <typename Belongs>
std::vector<Run> joined(std::vector<Run> parts, Belongs belongs) {
  std::stable_sort(parts.begin(), parts.end(), [](const Run& a, const Run& b) { return a.start < b.start; });
  std::vector<Run> runs;
  for (Run& part : parts) {
    if (!belongs(runs.empty() ? nullptr : &runs.back(), part)) {
      runs.push_back(std::move(part));
      continue;
    }
    Run& run = runs.back();
    run.members.insert(run.members.end(), part.members.begin(), part.members.end());
    run.end = std::max(run.end, part.end);
  }
  return runs;
}

std::vector<Run> runs_by_time_and_rank(std::vector<Run> timed, const ProcessList& processes) {
  timed = joined(std::move(timed),
                 [](const Run* run, const Run& next) { return run != nullptr && next.start <= run->end; });
  // Short ranks of one job need not overlap, but each rank occurs once.
  std::set<std::uint32_t> taken;
  return joined(std::move(timed), [&](const Run* run, const Run& next) {
    std::set<std::uint32_t> ranks;
    for (const auto member : next.members) {
      if (const auto& rank = processes[member]->rank) ranks.insert(*rank);
    }
    const bool belongs = run != nullptr && !taken.empty() && !ranks.empty() && next.start - run->end < job_skew &&
                         processes[run->members.front()]->ranks == processes[next.members.front()]->ranks &&
                         std::none_of(ranks.begin(), ranks.end(), [&](auto rank) { return taken.count(rank) != 0; });
    if (!belongs) taken.clear();
    taken.merge(ranks);
    return belongs;
  });
}

// An empty file has only its modification time. That is compared with the other files' rather than with the times in
// them, because copying a folder changes all the first and none of the second.
void place_untimed(const std::vector<std::size_t>& untimed, const ProcessList& processes, std::vector<Run>& runs) {
  constexpr Nanoseconds slack = 2 * one_second;
  std::vector<std::pair<Nanoseconds, Nanoseconds>> windows;
  for (const Run& run : runs) {
    auto& [first, last] = windows.emplace_back(~Nanoseconds{0}, 0);
    for (const auto member : run.members) {
      const Nanoseconds written = modified_at(*processes[member]);
      first = std::min(first, written - std::min(written, run.end - run.start));
      last = std::max(last, written);
    }
  }
  std::vector<Run> strays;
  for (const auto index : untimed) {
    const Nanoseconds made = modified_at(*processes[index]);
    Run* nearest = nullptr;
    Nanoseconds least = slack;
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const auto [first, last] = windows[run];
      const Nanoseconds distance = made < first ? first - made : made - std::min(made, last);
      if (distance > least) continue;
      least = distance;
      nearest = &runs[run];
    }
    if (nearest != nullptr) {
      nearest->members.push_back(index);
    } else {
      strays.push_back({{index}, made, made});
    }
  }
  strays = joined(std::move(strays),
                  [](const Run* run, const Run& next) { return run != nullptr && next.start - run->end < job_skew; });
  runs.insert(runs.end(), strays.begin(), strays.end());
  std::stable_sort(runs.begin(), runs.end(), [](const Run& a, const Run& b) { return a.start < b.start; });
}

}  // namespace

std::vector<Run> find_runs(const ProcessList& processes) {
  std::vector<Run> timed;
  std::vector<std::size_t> untimed;
  for (std::size_t index = 0; index < processes.size(); ++index) {
    const trace::Process& process = *processes[index];
    if (process.end == 0) {
      untimed.push_back(index);
    } else {
      timed.push_back({{index}, process.start, process.end, process.command});
    }
  }
  auto runs = runs_by_time_and_rank(std::move(timed), processes);
  if (!untimed.empty()) place_untimed(untimed, processes, runs);
  return runs;
}

}  // namespace dft::report
