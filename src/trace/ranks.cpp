#include "trace/ranks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "support/text.h"

namespace dft::trace {
namespace {

// One start of a launcher. A run may have many jobs, and a rank many processes.
struct Job {
  std::string name;
  std::vector<const Process*> processes;
  std::set<std::uint64_t> ranks_seen;
  std::uint64_t size = 0;

  std::uint64_t unseen() const { return size - ranks_seen.size(); }
};

// There is always one job, if only an empty one. `expected` applies to the largest.
std::vector<Job> jobs_of(const std::vector<Process>& processes,
                         std::optional<std::size_t> expected) {
  std::map<std::tuple<std::string, std::string, std::uint32_t>, Job> by_run_name_and_size;
  for (const Process& process : processes) {
    if (!process.rank) continue;
    // Without the guard, only some ranks of a job may know its size, so that tells no jobs apart.
    const std::uint32_t stated_size = process.ranks.value_or(0);
    Job& job = by_run_name_and_size[{process.run, process.job, process.guarded ? stated_size : 0}];
    job.name = process.job;
    job.processes.push_back(&process);
    job.ranks_seen.insert(*process.rank);
    job.size = std::max<std::uint64_t>({job.size, stated_size, *process.rank + std::uint64_t{1}});
  }
  std::vector<Job> jobs;
  jobs.reserve(by_run_name_and_size.size());
  for (auto& entry : by_run_name_and_size) jobs.push_back(std::move(entry.second));
  if (jobs.empty()) jobs.emplace_back();

  const auto is_smaller = [](const Job& a, const Job& b) { return a.size < b.size; };
  Job& largest = *std::max_element(jobs.begin(), jobs.end(), is_smaller);
  largest.size = std::max<std::uint64_t>(largest.size, expected.value_or(0));
  return jobs;
}

std::uint64_t count_unseen(const std::vector<Job>& jobs) {
  std::uint64_t count = 0;
  for (const Job& job : jobs) count += job.unseen();
  return count;
}

// Counts the traces that may belong to one of the ranks that were not seen.
std::uint64_t count_of_unknown_rank(const std::vector<Process>& processes) {
  const auto has_rank = [](const Process& process) { return process.rank.has_value(); };
  const bool ranks_are_recorded = std::any_of(processes.begin(), processes.end(), has_rank);
  return std::count_if(processes.begin(), processes.end(), [&](const Process& process) {
    // Where ranks are recorded, a whole trace without one belongs to some other program.
    const bool is_other_program = ranks_are_recorded && process.state == State::whole;
    return !process.rank && !process.forked && !is_other_program;
  });
}

// "1, 4-7"
std::string unseen_ranges(const Job& job) {
  std::vector<std::uint64_t> ends_of_gaps(job.ranks_seen.begin(), job.ranks_seen.end());
  ends_of_gaps.push_back(job.size);
  std::vector<std::string> ranges;
  std::uint64_t first = 0;
  for (const std::uint64_t end : ends_of_gaps) {
    if (end == first + 1) ranges.push_back(std::to_string(first));
    if (end > first + 1) ranges.push_back(fmt::format("{}-{}", first, end - 1));
    first = end + 1;
  }
  return fmt::to_string(fmt::join(first_few(std::move(ranges)), ", "));
}

bool is_unidentified(const Process& process) {
  return !process.pid && !process.rank && !process.forked;
}

void give_first_unseen_rank(const Job& job, Process& process) {
  std::uint32_t rank = 0;
  while (job.ranks_seen.count(rank) != 0) ++rank;
  const Process& other_rank = *job.processes.front();
  process.rank = rank;
  process.ranks = other_rank.ranks;
  process.guarded = other_rank.guarded;
  process.run = other_rank.run;
  process.job = other_rank.job;
}

// A line for each linked program that every rank ran, but some more often than others.
std::vector<std::string> uneven_programs(const Job& job) {
  std::map<std::string, std::map<std::uint32_t, std::size_t>> traces_by_program_and_rank;
  for (const Process* process : job.processes) {
    if (!process->guarded || process->forked || process->preloaded) continue;
    ++traces_by_program_and_rank[process->program][process->rank.value_or(0)];
  }
  const auto has_fewer = [](const auto& a, const auto& b) { return a.second < b.second; };
  std::vector<std::string> lines;
  for (const auto& [program, by_rank] : traces_by_program_and_rank) {
    const auto [fewest, most] = std::minmax_element(by_rank.begin(), by_rank.end(), has_fewer);
    if (by_rank.size() != job.size || fewest->second == most->second) continue;
    lines.push_back(fmt::format("{}: {} from rank {}, and {} from rank {}", program,
                                counted(most->second, "trace"), most->first, fewest->second,
                                fewest->first));
  }
  return lines;
}

}  // namespace

void identify_empty_files(std::vector<Process>& processes, std::optional<std::size_t> expected) {
  std::size_t forks = 0;
  std::vector<Process*> unidentified;
  for (Process& process : processes) {
    forks += process.unmarked_children;
    if (is_unidentified(process)) unidentified.push_back(&process);
  }
  const std::vector<Job> jobs = jobs_of(processes, expected);
  const std::uint64_t unseen = jobs.front().ranks_seen.empty() ? 0 : count_unseen(jobs);

  if (unseen == 0 && unidentified.size() <= forks) {
    for (Process* process : unidentified) process->forked = true;
  } else if (unseen == 1 && unidentified.size() == 1 && jobs.size() == 1 &&
             count_of_unknown_rank(processes) == 1) {
    give_first_unseen_rank(jobs.front(), *unidentified.front());
  }
}

std::vector<std::string> unseen_ranks(const std::vector<Process>& processes,
                                      std::optional<std::size_t> expected) {
  const std::vector<Job> jobs = jobs_of(processes, expected);
  std::vector<std::string> lines;
  for (const Job& job : jobs) {
    if (job.ranks_seen.empty() || job.unseen() == 0) continue;
    const std::string where = jobs.size() > 1 && !job.name.empty() ? " in job " + job.name : "";
    lines.push_back(fmt::format("ranks not seen{}: {}", where, unseen_ranges(job)));
  }
  return first_few(std::move(lines));
}

std::optional<Diagnostic> missing_ranks(const std::vector<Process>& processes,
                                        std::optional<std::size_t> expected) {
  const std::vector<Job> jobs = jobs_of(processes, expected);
  const std::uint64_t unseen = count_unseen(jobs);
  const std::uint64_t of_unknown_rank = count_of_unknown_rank(processes);
  if (unseen <= of_unknown_rank) return std::nullopt;
  std::uint64_t ranks = 0;
  for (const Job& job : jobs) ranks += job.size;
  const std::string message = fmt::format(
      "{} of {} left no trace", grouped(unseen - of_unknown_rank), counted(ranks, "rank"));
  return Diagnostic(DiagnosticId::missing_ranks, message, unseen_ranks(processes, expected));
}

std::optional<Diagnostic> uneven_ranks(const std::vector<Process>& processes) {
  std::vector<std::string> lines;
  for (const Job& job : jobs_of(processes, std::nullopt)) {
    if (job.name.empty()) append(lines, uneven_programs(job));
  }
  if (lines.empty()) return std::nullopt;
  return Diagnostic(
      DiagnosticId::uneven_ranks,
      "some ranks left fewer traces than others, so a rank of one of several jobs may be missing",
      first_few(std::move(lines)));
}

}  // namespace dft::trace
