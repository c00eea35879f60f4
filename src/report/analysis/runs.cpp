#include "report/analysis/runs.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <map>
#include <set>

#include "support/text.h"
#include "support/units.h"
#include "trace/verdict.h"

namespace dft::report {
namespace {

using trace::Nanoseconds;
using Summaries = std::vector<const trace::Process*>;
using RankSet = std::set<std::uint32_t>;

// How far apart the clocks of one job's nodes, or their moments of starting, may be.
constexpr Nanoseconds job_skew = 60 * trace::second;

void sort_by_start(std::vector<Run>& runs) {
  std::stable_sort(runs.begin(), runs.end(),
                   [](const Run& a, const Run& b) { return a.start < b.start; });
}

bool overlap(const Run& run, const Run& next) { return next.start <= run.end; }

bool are_close(const Run& run, const Run& next) { return next.start - run.end < job_skew; }

// Joins each part to the one before it, if they belong together.
std::vector<Run> join_parts(std::vector<Run> parts,
                            bool (*belong_together)(const Run&, const Run&)) {
  sort_by_start(parts);
  std::vector<Run> runs;
  for (Run& part : parts) {
    if (!runs.empty() && belong_together(runs.back(), part)) {
      runs.back().absorb(part);
    } else {
      runs.push_back(std::move(part));
    }
  }
  return runs;
}

RankSet ranks_of(const Run& run, const Summaries& processes) {
  RankSet ranks;
  for (const std::size_t member : run.members) {
    if (const auto& rank = processes[member]->rank) ranks.insert(*rank);
  }
  return ranks;
}

bool are_different_ranks(const RankSet& earlier, const RankSet& later) {
  const auto is_earlier = [&earlier](std::uint32_t rank) { return earlier.count(rank) != 0; };
  return !earlier.empty() && !later.empty() && std::none_of(later.begin(), later.end(), is_earlier);
}

bool may_be_one_job(const Run& run, const Run& next, const Summaries& processes) {
  const trace::Process& first = *processes[run.members.front()];
  const trace::Process& second = *processes[next.members.front()];
  return are_close(run, next) && first.ranks == second.ranks &&
         first.file.parent_path() == second.file.parent_path();
}

// Short ranks of one job need not overlap in time, but no rank occurs twice in it. The parts are
// sorted by their start.
std::vector<Run> join_ranks_of_jobs(std::vector<Run> parts, const Summaries& processes) {
  std::vector<Run> runs;
  RankSet ranks_in_last_run;
  for (Run& part : parts) {
    RankSet ranks = ranks_of(part, processes);
    if (are_different_ranks(ranks_in_last_run, ranks) &&
        may_be_one_job(runs.back(), part, processes)) {
      runs.back().absorb(part);
      ranks_in_last_run.merge(ranks);
    } else {
      runs.push_back(std::move(part));
      ranks_in_last_run = std::move(ranks);
    }
  }
  return runs;
}

Nanoseconds modified_at(const trace::Process& process) {
  struct stat status {};
  const int result = stat(process.file.c_str(), &status);
  if (result != 0) return 0;
  return static_cast<Nanoseconds>(status.st_mtim.tv_sec) * trace::second +
         static_cast<Nanoseconds>(status.st_mtim.tv_nsec);
}

// When a run's files in one folder were open, going by their modification times.
struct Window {
  Nanoseconds first = std::numeric_limits<Nanoseconds>::max();
  Nanoseconds last = 0;

  Nanoseconds distance_to(Nanoseconds time) const {
    return time < first ? first - time : time - std::min(time, last);
  }
};

// By the index of the run.
using Windows = std::map<std::size_t, Window>;

std::map<std::filesystem::path, Windows> windows_by_folder(const std::vector<Run>& runs,
                                                           const Summaries& processes) {
  std::map<std::filesystem::path, Windows> windows;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const std::size_t member : runs[run].members) {
      const Nanoseconds closed = modified_at(*processes[member]);
      const Nanoseconds opened = closed - std::min(closed, runs[run].end - runs[run].start);
      Window& window = windows[processes[member]->file.parent_path()][run];
      window.first = std::min(window.first, opened);
      window.last = std::max(window.last, closed);
    }
  }
  return windows;
}

std::optional<std::size_t> nearest_run(const Windows& windows, Nanoseconds time) {
  constexpr Nanoseconds farthest = 2 * trace::second;
  std::optional<std::size_t> nearest;
  Nanoseconds least = farthest;
  for (const auto& [run, window] : windows) {
    if (window.distance_to(time) > least) continue;
    least = window.distance_to(time);
    nearest = run;
  }
  return nearest;
}

// An empty file's modification time is compared with those of the other files, and not with the
// times inside them, because copying a folder changes all of the first and none of the second.
// Files that are near no run make runs of their own.
void add_empty_files(const std::vector<std::size_t>& empty, const Summaries& processes,
                     std::vector<Run>& runs) {
  std::map<std::filesystem::path, Windows> windows = windows_by_folder(runs, processes);
  std::map<std::filesystem::path, std::vector<Run>> left_over;
  for (const std::size_t index : empty) {
    const std::filesystem::path folder = processes[index]->file.parent_path();
    const Nanoseconds made = modified_at(*processes[index]);
    if (const auto run = nearest_run(windows[folder], made)) {
      runs[*run].members.push_back(index);
    } else {
      left_over[folder].push_back({{index}, made, made});
    }
  }
  for (auto& [folder, files] : left_over) {
    for (Run& run : join_parts(std::move(files), are_close)) {
      // How long it took is unknown.
      run.end = run.start;
      runs.push_back(std::move(run));
    }
  }
}

void add_member(Run& run, std::size_t index, const trace::Process& process) {
  run.members.push_back(index);
  if (process.end == 0) return;
  if (run.end == 0 || process.start < run.start) {
    run.start = process.start;
    run.command = process.command;
  }
  run.end = std::max(run.end, process.end);
}

bool is_complete(const Run& run, const Summaries& processes) {
  std::vector<trace::Process> members;
  members.reserve(run.members.size());
  for (const std::size_t member : run.members) members.push_back(*processes[member]);
  return !has_error(trace::judge(std::move(members)));
}

}  // namespace

void Run::absorb(const Run& later) {
  append(members, later.members);
  end = std::max(end, later.end);
}

std::vector<Run> find_runs(const Summaries& processes) {
  std::map<std::string_view, Run> by_id;
  std::vector<Run> without_id;
  std::vector<std::size_t> empty;
  for (std::size_t index = 0; index < processes.size(); ++index) {
    const trace::Process& process = *processes[index];
    if (!process.run.empty()) {
      add_member(by_id[process.run], index, process);
    } else if (process.end == 0) {
      empty.push_back(index);
    } else {
      add_member(without_id.emplace_back(), index, process);
    }
  }
  std::vector<Run> runs = join_ranks_of_jobs(join_parts(std::move(without_id), overlap), processes);
  for (auto& [id, run] : by_id) runs.push_back(std::move(run));
  if (!empty.empty()) add_empty_files(empty, processes, runs);
  sort_by_start(runs);
  for (Run& run : runs) run.complete = is_complete(run, processes);
  return runs;
}

std::string describe(const Run& run) {
  std::string text = run.command.empty() ? "" : run.command + ", ";
  text += date_text(run.start);
  if (run.duration() != 0) text += ", " + duration_text(run.duration());
  return text;
}

}  // namespace dft::report
