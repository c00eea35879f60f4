#include "report/analysis/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/analysis/imbalance.h"
#include "support/text.h"
#include "support/units.h"

namespace dft::report {
namespace {

struct Pattern {
  std::string_view name;
  std::string_view help;
};

namespace pattern {
constexpr Pattern small_writes{
    "small-requests", "gather them into writes of 1 MiB or more; for a stream, use setvbuf"};
constexpr Pattern small_reads{"small-requests",
                              "read 1 MiB or more at a time; for a stream, use setvbuf"};
constexpr Pattern sync_after_write{"sync-after-write",
                                   "sync once, after the last write that has to survive a crash"};
constexpr Pattern repeated_opens{"repeated-opens", "open the file once, and keep it open"};
constexpr Pattern repeated_stats{"repeated-stats", "ask once, and keep the answer"};
constexpr Pattern one_rank{"one-rank-io",
                           "let each rank read and write its own part, as with MPI-IO"};
constexpr Pattern one_aggregator{
    "one-rank-io", "if MPI-IO gathers the data there, try more aggregators (cb_nodes)"};
constexpr Pattern straggler{
    "straggler", "give it the same work as the others; if it has that, check its node and disk"};
}  // namespace pattern

Finding make_finding(const Pattern& pattern, Nanoseconds cost, std::string message,
                     LabelId function) {
  return {pattern.name, cost, std::move(message), pattern.help, function};
}

// The cost is that of these operations on the group. The function is the one that spent the most
// time in them.
Finding make_file_finding(const Pattern& pattern, const FileGroup& group, OperationSet operations,
                          std::string message) {
  const LabelId function = cost_by_function(group.sum, operations).front().first;
  Finding finding =
      make_finding(pattern, group.wall_time(operations), std::move(message), function);
  finding.path = group.sum.path;
  return finding;
}

// How often a call is needed, if each file and each process needs it once.
std::uint64_t calls_needed(const FileGroup& group) {
  return std::max(group.sum.count, group.processes);
}

std::optional<Finding> find_sync_after_write(const FileGroup& group) {
  constexpr std::uint64_t least_repeats = 16;
  const std::uint64_t syncs = group.sum.cost({Operation::sync}).calls;
  const std::uint64_t writes = group.sum.cost(any_write).calls;
  if (syncs < least_repeats * calls_needed(group)) return std::nullopt;
  if (writes == 0 || syncs < writes / 2) return std::nullopt;
  return make_file_finding(pattern::sync_after_write, group, {Operation::sync},
                           counted(syncs, "sync") + " for " + counted(writes, "write"));
}

// Whether each process made the call on the same file again and again.
bool is_repeated(const FileGroup& group, Operation operation) {
  constexpr std::uint64_t least_calls = 100;
  constexpr std::uint64_t least_repeats = 20;
  const std::uint64_t calls = group.sum.cost({operation}).calls;
  return calls >= least_calls && calls >= least_repeats * calls_needed(group);
}

std::optional<Finding> find_repeated_metadata(const FileGroup& group) {
  const auto message = [&group](Operation operation, std::string_view noun) {
    return fmt::format("{} of {}", counted(group.sum.cost({operation}).calls, noun),
                       counted_paths(group.sum.count, group.type));
  };
  if (is_repeated(group, Operation::open)) {
    // Without the opens, the closes and the stats that come with them would go too.
    return make_file_finding(pattern::repeated_opens, group,
                             {Operation::open, Operation::close, Operation::stat},
                             message(Operation::open, "open"));
  }
  if (is_repeated(group, Operation::stat)) {
    return make_file_finding(pattern::repeated_stats, group, {Operation::stat},
                             message(Operation::stat, "stat"));
  }
  return std::nullopt;
}

// `small` is Operation::small_read or Operation::small_write.
std::optional<Finding> find_small_requests(const FileGroup& group, Operation small) {
  constexpr std::uint64_t least_requests = 1000;
  // A small file cannot be read in large requests.
  constexpr std::uint64_t least_for_an_open = 16;
  const Cost cost = group.sum.cost({small});
  const std::uint64_t opens = std::max(group.sum.cost({Operation::open}).calls, group.sum.count);
  if (cost.calls < least_requests || cost.calls < least_for_an_open * opens) return std::nullopt;

  const bool reads = small == Operation::small_read;
  const std::string message =
      fmt::format("{} of {} on average", counted(cost.calls, reads ? "read" : "write"),
                  bytes_text(cost.bytes / cost.calls));
  return make_file_finding(reads ? pattern::small_reads : pattern::small_writes, group, {small},
                           message);
}

std::optional<Finding> find_one_rank_io(const ProcessSelection& ranks) {
  constexpr double least_share = 0.95;
  const auto moved_less = [](const auto* a, const auto* b) {
    return a->data_bytes < b->data_bytes;
  };
  const ProcessProfile& busiest = **std::max_element(ranks.begin(), ranks.end(), moved_less);
  std::uint64_t all_bytes = 0;
  Nanoseconds others_time = 0;
  for (const ProcessProfile* rank : ranks) {
    all_bytes += rank->data_bytes;
    if (rank != &busiest) others_time += rank->in_io_calls;
  }
  const double share = ratio_of(busiest.data_bytes, all_bytes);
  if (share < least_share || busiest.costliest.empty()) return std::nullopt;

  const Nanoseconds usual_time = others_time / (ranks.size() - 1);
  const Nanoseconds extra_time = busiest.in_io_calls - std::min(usual_time, busiest.in_io_calls);
  const auto with_most_io =
      std::max_element(busiest.costliest.begin(), busiest.costliest.end(),
                       [](const FunctionTime& a, const FunctionTime& b) { return a.io < b.io; });
  const bool uses_mpi_io = busiest.uses.mpi_io || busiest.uses.fortran_mpi_io;
  return make_finding(uses_mpi_io ? pattern::one_aggregator : pattern::one_rank, extra_time,
                      fmt::format("{} of {} moved {} of the data", busiest.summary.label(),
                                  grouped(ranks.size()), percent_text(share)),
                      with_most_io->function);
}

// A straggler is one rank that spends far longer in some function than the median of all ranks.
class StragglerSearch {
 public:
  StragglerSearch(const ProcessSelection& ranks, const CallTree& tree)
      : ranks_(ranks), tree_(tree) {}

  std::optional<Finding> find_worst() const {
    std::set<LabelId> functions;
    for (const ProcessProfile* rank : ranks_) {
      for (const FunctionTime& time : rank->costliest) functions.insert(time.function);
    }
    std::optional<Finding> worst;
    for (const LabelId function : functions) {
      std::optional<Finding> finding = find_in(function);
      if (finding && (!worst || finding->cost > worst->cost)) worst = std::move(finding);
    }
    return worst;
  }

 private:
  // If MPI's calls are not in the trace, waiting for another rank is the own time of the function
  // that waits. Among three ranks or more, most of them wait, so the median still finds the slow
  // one. Of two ranks, each would look like a straggler to the other.
  bool may_be_waiting(const ProcessProfile& rank, LabelId function) const {
    if (rank.summary.layers_called.count(Layer::mpi) != 0) return false;
    const std::string& tag = tree_.label(function).comp;
    if (tag == comp::comm) return true;
    return ranks_.size() == 2 && (tag == comp::io || function == rank.outermost);
  }

  Nanoseconds time_in(const ProcessProfile& rank, LabelId function) const {
    for (const FunctionTime& time : rank.costliest) {
      if (time.function == function) return may_be_waiting(rank, function) ? time.io : time.total();
    }
    // If the list was cut, a function that it lacks took no more than its last one.
    const bool was_cut = rank.costliest.size() == ProcessProfile::most_functions;
    return was_cut ? rank.costliest.back().total() : 0;
  }

  std::optional<Finding> find_in(LabelId function) const {
    // Smaller differences come from the scheduler.
    constexpr Nanoseconds least_delay = 50 * trace::millisecond;
    constexpr double least_share = 0.1;
    std::vector<std::pair<Nanoseconds, const ProcessProfile*>> times;
    times.reserve(ranks_.size());
    for (const ProcessProfile* rank : ranks_) times.emplace_back(time_in(*rank, function), rank);
    std::sort(times.begin(), times.end());
    const auto [most, slowest] = times.back();
    const Nanoseconds median = times[(times.size() - 1) / 2].first;
    const Nanoseconds delay = most - median;
    if (delay < std::max(median, least_delay)) return std::nullopt;
    if (ratio_of(delay, slowest->wall_time()) < least_share) return std::nullopt;

    const std::string message =
        fmt::format("{} took {}, and the others typically {}", slowest->summary.label(),
                    duration_text(most), duration_text(median));
    return make_finding(pattern::straggler, delay, message, function);
  }

  const ProcessSelection& ranks_;
  const CallTree& tree_;
};

// Keeps the findings that cost enough to matter.
class FindingList {
 public:
  explicit FindingList(Nanoseconds run_time) : run_time_(run_time) {}

  bool matters(const std::optional<Finding>& finding) const {
    constexpr Nanoseconds least_cost = trace::millisecond;
    constexpr double least_share = 0.05;
    return finding && finding->cost >= least_cost &&
           ratio_of(finding->cost, run_time_) >= least_share;
  }

  void add(std::optional<Finding> finding) {
    if (!finding || !matters(finding)) return;
    // The cost is an estimate, which could otherwise exceed the run.
    finding->cost = std::min(finding->cost, run_time_);
    findings_.push_back(std::move(*finding));
  }

  std::vector<Finding> costliest() {
    constexpr std::size_t most_findings = 5;
    std::stable_sort(findings_.begin(), findings_.end(),
                     [](const Finding& a, const Finding& b) { return a.cost > b.cost; });
    findings_.resize(std::min(findings_.size(), most_findings));
    return findings_;
  }

 private:
  Nanoseconds run_time_;
  std::vector<Finding> findings_;
};

void add_file_patterns(const FileGroup& group, FindingList& list) {
  const std::optional<Finding> syncs = find_sync_after_write(group);
  list.add(syncs);
  // Writes that are synced one by one cannot be gathered, so their size is no second finding.
  if (!list.matters(syncs)) list.add(find_small_requests(group, Operation::small_write));
  list.add(find_small_requests(group, Operation::small_read));
  list.add(find_repeated_metadata(group));
}

void add_rank_patterns(const Profile& profile, FindingList& list) {
  const ProcessSelection ranks = comparable_processes(profile.processes);
  // The steps of a workflow are not ranks, and need not be alike.
  if (ranks.size() < 2 || ranks.front()->summary.rank == ranks.back()->summary.rank) return;
  const std::optional<Finding> one_rank_io = find_one_rank_io(ranks);
  list.add(one_rank_io);
  // A rank that does all the I/O would also be a straggler.
  if (!list.matters(one_rank_io)) list.add(StragglerSearch(ranks, profile.tree).find_worst());
}

}  // namespace

std::vector<Finding> find_patterns(const Profile& profile, const std::vector<FileGroup>& groups,
                                   Nanoseconds run_time) {
  FindingList list(run_time);
  for (const FileGroup& group : groups) {
    if (group.kind == FileKind::data) add_file_patterns(group, list);
  }
  add_rank_patterns(profile, list);
  return list.costliest();
}

}  // namespace dft::report
