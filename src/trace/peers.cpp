#include "trace/peers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "dftracer/launchers.h"
#include "support/text.h"

namespace dft::trace {
namespace {

using Members = std::vector<const Process*>;

// The ranks of one job: one start of a launcher. A rank may have many processes, and a run many
// jobs.
struct Census {
  std::string job;
  Members members;
  std::set<std::uint64_t> ranks;
  std::uint64_t size = 0;

  std::uint64_t unseen() const { return size - ranks.size(); }
};

std::vector<Census> jobs_of(const std::vector<Process>& processes,
                            std::optional<std::size_t> expected) {
  std::map<std::tuple<std::string, std::string, std::uint32_t>, Census> by_job;
  for (const auto& process : processes) {
    if (!process.rank) continue;
    // Without the guard, only some ranks of a job may know its size.
    Census& census =
        by_job[{process.run, process.job, process.guarded ? process.ranks.value_or(0) : 0}];
    census.job = process.job;
    census.members.push_back(&process);
    census.ranks.insert(*process.rank);
    census.size = std::max<std::uint64_t>(
        {census.size, process.ranks.value_or(0), *process.rank + std::uint64_t{1}});
  }
  std::vector<Census> jobs;
  jobs.reserve(by_job.size());
  for (auto& entry : by_job) jobs.push_back(std::move(entry.second));
  if (jobs.empty()) jobs.emplace_back();
  const auto smaller = [](const Census& a, const Census& b) { return a.size < b.size; };
  Census& largest = *std::max_element(jobs.begin(), jobs.end(), smaller);
  largest.size = std::max<std::uint64_t>(largest.size, expected.value_or(0));
  return jobs;
}

std::uint64_t count_unseen(const std::vector<Census>& jobs) {
  std::uint64_t count = 0;
  for (const Census& census : jobs) count += census.unseen();
  return count;
}

// Traces that may belong to one of the ranks that were not seen.
std::uint64_t count_unnamed(const std::vector<Process>& processes) {
  const bool ranks_recorded =
      std::any_of(processes.begin(), processes.end(), [](auto& one) { return one.rank; });
  // Where ranks are recorded, a whole trace without one belongs to some other program.
  return std::count_if(processes.begin(), processes.end(), [&](const Process& process) {
    return !process.rank && !process.forked && (!ranks_recorded || process.state != State::whole);
  });
}

// "1, 4-7"
std::string unseen_ranges(const Census& census) {
  std::vector<std::string> ranges;
  std::uint64_t next = 0;
  const auto reach = [&](std::uint64_t rank) {
    if (rank > next)
      ranges.push_back(rank == next + 1 ? std::to_string(next)
                                        : fmt::format("{}-{}", next, rank - 1));
    next = rank + 1;
  };
  for (const auto rank : census.ranks) reach(rank);
  reach(census.size);
  return fmt::to_string(fmt::join(first_few(std::move(ranges)), ", "));
}

bool is_nameless(const Process& process) {
  return !process.pid && !process.rank && !process.forked;
}

// A line for each linked program that every rank ran, but some more often than others.
std::vector<std::string> uneven_programs(const Census& census) {
  std::map<std::string, std::map<std::uint32_t, std::size_t>> starts;
  for (const Process* process : census.members) {
    if (process->guarded && !process->forked && !process->preloaded)
      ++starts[process->program][process->rank.value_or(0)];
  }
  std::vector<std::string> lines;
  for (const auto& [program, by_rank] : starts) {
    const auto [fewest, most] = std::minmax_element(
        by_rank.begin(), by_rank.end(), [](auto& a, auto& b) { return a.second < b.second; });
    if (by_rank.size() != census.size || fewest->second == most->second) continue;
    lines.push_back(fmt::format("{}: {} from rank {}, and {} from rank {}", program,
                                counted(most->second, "trace"), most->first, fewest->second,
                                fewest->first));
  }
  return lines;
}

}  // namespace

void identify_empty_files(std::vector<Process>& processes, std::optional<std::size_t> expected) {
  std::size_t forks = 0;
  for (const auto& process : processes) forks += process.unmarked_children;
  const auto jobs = jobs_of(processes, expected);
  const std::uint64_t unseen = jobs.front().ranks.empty() ? 0 : count_unseen(jobs);
  const auto nameless =
      static_cast<std::size_t>(std::count_if(processes.begin(), processes.end(), is_nameless));
  if (nameless <= forks && unseen == 0) {
    for (auto& process : processes) process.forked = process.forked || is_nameless(process);
  } else if (jobs.size() == 1 && unseen == 1 && nameless == 1 && count_unnamed(processes) == 1) {
    const Census& census = jobs.front();
    Process& process = *std::find_if(processes.begin(), processes.end(), is_nameless);
    const Process& peer = *census.members.front();
    std::uint32_t rank = 0;
    while (census.ranks.count(rank) != 0) ++rank;
    process.rank = rank;
    process.ranks = peer.ranks;
    process.guarded = peer.guarded;
    process.run = peer.run;
    process.job = peer.job;
  }
}

std::vector<std::string> unseen_ranks(const std::vector<Process>& processes,
                                      std::optional<std::size_t> expected) {
  const auto jobs = jobs_of(processes, expected);
  std::vector<std::string> lines;
  for (const Census& census : jobs) {
    if (census.ranks.empty() || census.unseen() == 0) continue;
    const bool named = jobs.size() > 1 && !census.job.empty();
    lines.push_back(fmt::format("ranks not seen{}: {}", named ? " in job " + census.job : "",
                                unseen_ranges(census)));
  }
  return first_few(std::move(lines));
}

std::optional<Diagnostic> missing_ranks(const std::vector<Process>& processes,
                                        std::optional<std::size_t> expected) {
  const auto jobs = jobs_of(processes, expected);
  const std::uint64_t unseen = count_unseen(jobs);
  const std::uint64_t unnamed = count_unnamed(processes);
  if (unseen <= unnamed) return std::nullopt;
  std::uint64_t size = 0;
  for (const Census& census : jobs) size += census.size;
  return Diagnostic{
      Severity::error, "missing-ranks",
      fmt::format("{} of {} left no trace", grouped(unseen - unnamed), counted(size, "rank")),
      unseen_ranks(processes, expected),
      "start the job with `dft-probe run`, and an --out that every node sees; if some ranks run a "
      "program that is not linked with DFTracer, add --preload"};
}

std::optional<Diagnostic> uneven_ranks(const std::vector<Process>& processes) {
  std::vector<std::string> lines;
  for (const Census& census : jobs_of(processes, std::nullopt)) {
    if (census.job.empty()) append(lines, uneven_programs(census));
  }
  if (lines.empty()) return std::nullopt;
  return Diagnostic{
      Severity::warning, "uneven-ranks",
      "some ranks left fewer traces than others, so a rank of one of several jobs may be missing",
      first_few(std::move(lines)),
      "this launcher does not name its jobs: give each job a `dft-probe run` of its own"};
}

std::vector<std::string> untraced_programs(const std::vector<Process>& processes) {
  std::map<std::pair<std::string, std::int64_t>, Members> by_pid;
  for (const auto& process : processes) {
    if (process.pid && !process.forked) by_pid[{process.host, *process.pid}].push_back(&process);
  }
  std::set<std::string> paths;
  for (const auto& parent : processes) {
    // After an exec the pid has earlier traces too, which are not the new program's.
    const auto is_later = [&parent](const Process* other) {
      return other != &parent && other->start >= parent.start;
    };
    for (const auto& [pid, path] : parent.started) {
      const Members& candidates = by_pid[{parent.host, pid}];
      const bool traced = std::any_of(candidates.begin(), candidates.end(), is_later);
      if (!traced && dftracer::find_launcher(file_name(path)) == nullptr) paths.insert(path);
    }
  }
  return {paths.begin(), paths.end()};
}

std::optional<Diagnostic> untraced_children(const std::vector<Process>& processes) {
  std::set<std::int64_t> traced;
  std::vector<std::string> empty_files;
  for (const auto& process : processes) {
    if (process.state != State::empty) {
      traced.insert(process.pid.value_or(0));
    } else if (process.forked && process.write_error == 0) {
      empty_files.push_back(process.file.string() + ": no events");
    }
  }
  std::vector<std::string> unseen;
  for (const auto& process : processes) {
    for (const auto child : process.children) {
      if (traced.count(child) == 0)
        unseen.push_back(fmt::format("pid {}, forked by {}", child, process.label()));
    }
  }
  // The empty files are those of some of the unseen children.
  auto& lines = unseen.size() > empty_files.size() ? unseen : empty_files;
  if (lines.empty()) return std::nullopt;
  return Diagnostic{
      Severity::warning, "untraced-child",
      fmt::format("{} left no events", counted(lines.size(), "forked child", "forked children")),
      first_few(lines),
      "that is harmless if a child only started another program; otherwise it was killed, skipped "
      "DFTRACER_C_FINI() or made fewer than three calls, or DFTracer is 2.0.x, which loses "
      "children"};
}

}  // namespace dft::trace
