#include "trace/peers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "support/text.h"

namespace dft::trace {
namespace {

struct Census {
  std::set<std::uint64_t> ranks;
  std::uint64_t size = 0;
  std::uint64_t unnamed = 0;  // Traces that may be of one of the other ranks.
};

Census census_of(const std::vector<Process>& processes, std::optional<std::size_t> expected) {
  Census census{{}, expected.value_or(0)};
  for (const auto& process : processes) {
    if (process.rank) census.ranks.insert(*process.rank);
    census.size =
        std::max<std::uint64_t>({census.size, process.ranks.value_or(0), process.rank ? *process.rank + 1 : 0});
  }
  // Where ranks are recorded, a whole trace without one belongs to some other program.
  census.unnamed = std::count_if(processes.begin(), processes.end(), [&](const Process& process) {
    return !process.rank && !process.forked && (census.ranks.empty() || process.state != State::whole);
  });
  return census;
}

bool is_nameless(const Process& process) { return !process.pid && !process.rank && !process.forked; }

}  // namespace

void identify_empty_files(std::vector<Process>& processes, std::optional<std::size_t> expected) {
  std::size_t forks = 0;
  for (const auto& process : processes) forks += process.unmarked_children;
  const Census census = census_of(processes, expected);
  const bool rank_missing = !census.ranks.empty() && census.ranks.size() < census.size;
  const auto nameless = static_cast<std::size_t>(std::count_if(processes.begin(), processes.end(), is_nameless));
  if (nameless <= forks && !rank_missing) {
    for (auto& process : processes) process.forked = process.forked || is_nameless(process);
  } else if (rank_missing && nameless == 1 && census.unnamed == 1 && census.ranks.size() + 1 == census.size) {
    std::uint32_t rank = 0;
    while (census.ranks.count(rank) != 0) ++rank;
    std::find_if(processes.begin(), processes.end(), is_nameless)->rank = rank;
  }
}

std::string unseen_ranks(const std::vector<Process>& processes, std::optional<std::size_t> expected) {
  const Census census = census_of(processes, expected);
  if (census.ranks.empty() || census.ranks.size() == census.size) return {};
  std::vector<std::string> ranges;
  std::uint64_t next = 0;
  const auto reach = [&](std::uint64_t rank) {
    if (rank > next) ranges.push_back(rank == next + 1 ? std::to_string(next) : fmt::format("{}-{}", next, rank - 1));
    next = rank + 1;
  };
  for (const auto rank : census.ranks) reach(rank);
  reach(census.size);
  return fmt::format("ranks not seen: {}", fmt::join(first_few(std::move(ranges)), ", "));
}

std::optional<Diagnostic> missing_ranks(const std::vector<Process>& processes, std::optional<std::size_t> expected) {
  const Census census = census_of(processes, expected);
  const std::uint64_t traces = census.ranks.size() + census.unnamed;
  if (traces >= census.size) return std::nullopt;
  Diagnostic missing{Severity::error,
                     "missing-ranks",
                     fmt::format("{} of {} left no trace", grouped(census.size - traces), counted(census.size, "rank")),
                     {},
                     "put DFTRACER_LOG_FILE in a folder that every node sees, and pass the DFTRACER_* variables to "
                     "every rank, as `dft-probe run` does"};
  if (!census.ranks.empty()) missing.evidence.push_back(unseen_ranks(processes, expected));
  return missing;
}

std::optional<Diagnostic> untraced_children(const std::vector<Process>& processes) {
  std::set<std::int64_t> traced;
  std::vector<std::string> empty_files;
  for (const auto& process : processes) {
    if (process.state != State::empty) {
      traced.insert(process.pid.value_or(0));
    } else if (process.forked) {
      empty_files.push_back(process.file.string() + ": no events");
    }
  }
  std::vector<std::string> unseen;
  for (const auto& process : processes) {
    for (const auto child : process.children) {
      if (traced.count(child) == 0) unseen.push_back(fmt::format("pid {}, forked by {}", child, process.label()));
    }
  }
  // The empty files are those of some of the unseen children.
  auto& lines = unseen.size() > empty_files.size() ? unseen : empty_files;
  if (lines.empty()) return std::nullopt;
  return Diagnostic{Severity::warning, "untraced-child",
                    fmt::format("{} left no events", counted(lines.size(), "forked child", "forked children")),
                    first_few(lines),
                    "that is harmless if a child only started another program; otherwise it was killed, skipped "
                    "DFTRACER_C_FINI() or made fewer than three calls, or DFTracer is 2.0.x, which loses children"};
}

}  // namespace dft::trace
