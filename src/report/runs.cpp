#include "report/runs.h"

#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <set>

#include "report/units.h"
#include "support/text.h"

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

bool share_folder(const trace::Process& a, const trace::Process& b) {
  return a.file.parent_path() == b.file.parent_path();
}

// Joins each run to the one before it where `belongs` says so.
template <typename Belongs>
std::vector<Run> joined(std::vector<Run> parts, Belongs belongs) {
  std::stable_sort(parts.begin(), parts.end(),
                   [](const Run& a, const Run& b) { return a.start < b.start; });
  std::vector<Run> runs;
  for (Run& part : parts) {
    if (!belongs(runs.empty() ? nullptr : &runs.back(), part)) {
      runs.push_back(std::move(part));
      continue;
    }
    Run& run = runs.back();
    append(run.members, part.members);
    run.end = std::max(run.end, part.end);
  }
  return runs;
}

std::vector<Run> runs_by_time_and_rank(std::vector<Run> timed, const ProcessList& processes) {
  timed = joined(std::move(timed), [](const Run* run, const Run& next) {
    return run != nullptr && next.start <= run->end;
  });
  // Short ranks of one job need not overlap, but each rank occurs once.
  std::set<std::uint32_t> taken;
  return joined(std::move(timed), [&](const Run* run, const Run& next) {
    std::set<std::uint32_t> ranks;
    for (const auto member : next.members) {
      if (const auto& rank = processes[member]->rank) ranks.insert(*rank);
    }
    const bool belongs =
        run != nullptr && !taken.empty() && !ranks.empty() && next.start - run->end < job_skew &&
        share_folder(*processes[run->members.front()], *processes[next.members.front()]) &&
        processes[run->members.front()]->ranks == processes[next.members.front()]->ranks &&
        std::none_of(ranks.begin(), ranks.end(), [&](auto rank) { return taken.count(rank) != 0; });
    if (!belongs) taken.clear();
    taken.merge(ranks);
    return belongs;
  });
}

// When a run's files in one folder were open, by their modification times.
struct Window {
  Nanoseconds first = ~Nanoseconds{0};
  Nanoseconds last = 0;

  Nanoseconds distance(Nanoseconds time) const {
    return time < first ? first - time : time - std::min(time, last);
  }
};

// An empty file has only its folder and its modification time. That is compared with the other
// files' rather than with the times in them, because copying a folder changes all the first and
// none of the second.
void place_untimed(const std::vector<std::size_t>& untimed, const ProcessList& processes,
                   std::vector<Run>& runs) {
  std::map<std::filesystem::path, std::map<std::size_t, Window>> windows;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const auto member : runs[run].members) {
      const Nanoseconds written = modified_at(*processes[member]);
      Window& window = windows[processes[member]->file.parent_path()][run];
      window.first =
          std::min(window.first, written - std::min(written, runs[run].end - runs[run].start));
      window.last = std::max(window.last, written);
    }
  }
  std::map<std::filesystem::path, std::vector<Run>> strays;
  for (const auto index : untimed) {
    const auto folder = processes[index]->file.parent_path();
    const Nanoseconds made = modified_at(*processes[index]);
    Run* nearest = nullptr;
    Nanoseconds least = 2 * one_second;
    for (const auto& [run, window] : windows[folder]) {
      if (window.distance(made) > least) continue;
      least = window.distance(made);
      nearest = &runs[run];
    }
    if (nearest != nullptr) {
      nearest->members.push_back(index);
    } else {
      strays[folder].push_back({{index}, made, made});
    }
  }
  const auto close = [](const Run* run, const Run& next) {
    return run != nullptr && next.start - run->end < job_skew;
  };
  for (auto& [folder, files] : strays) {
    for (Run& run : joined(std::move(files), close)) {
      run.end = run.start;  // How long it took is unknown.
      runs.push_back(std::move(run));
    }
  }
}

// A run's command is that of its first process.
void add_member(Run& run, std::size_t index, const trace::Process& process) {
  run.members.push_back(index);
  if (process.end == 0) return;
  if (run.end == 0 || process.start < run.start) {
    run.start = process.start;
    run.command = process.command;
  }
  run.end = std::max(run.end, process.end);
}

}  // namespace

std::vector<Run> find_runs(const ProcessList& processes) {
  std::vector<Run> timed;
  std::map<std::string_view, Run> named;
  std::vector<std::size_t> untimed;
  for (std::size_t index = 0; index < processes.size(); ++index) {
    const trace::Process& process = *processes[index];
    if (!process.run.empty()) {
      add_member(named[process.run], index, process);
    } else if (process.end == 0) {
      untimed.push_back(index);
    } else {
      timed.push_back({{index}, process.start, process.end, process.command});
    }
  }
  auto runs = runs_by_time_and_rank(std::move(timed), processes);
  for (auto& [id, run] : named) runs.push_back(std::move(run));
  if (!untimed.empty()) place_untimed(untimed, processes, runs);
  std::stable_sort(runs.begin(), runs.end(),
                   [](const Run& a, const Run& b) { return a.start < b.start; });
  return runs;
}

std::string describe(const Run& run) {
  const std::string when = date_text(run.start);
  const std::string length = run.end > run.start ? ", " + duration_text(run.end - run.start) : "";
  return run.command.empty() ? when + length : run.command + ", " + when + length;
}

}  // namespace dft::report
