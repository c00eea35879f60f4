#include "report/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "report/report.h"
#include "report/units.h"
#include "support/text.h"

namespace dft::report {
namespace {

struct Pattern {
  std::string_view name;
  std::string_view help;
};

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

Finding make_finding(const Pattern& pattern, Nanoseconds cost, std::string message,
                     LabelId function) {
  return {pattern.name, cost, std::move(message), pattern.help, function};
}

// The calls of these kinds on a group, charged to the function that spent the most time in them.
Finding file_finding(const Pattern& pattern, const FileGroup& group, Operations operations,
                     const std::string& what) {
  const LabelId function = cost_by_function(group.sum, operations).front().first;
  Finding finding = make_finding(pattern, group.wall_time(operations), what, function);
  finding.path = group.sum.path;
  return finding;
}

std::optional<Finding> find_sync_after_write(const FileGroup& group) {
  constexpr std::uint64_t least_syncs_on_a_file = 16;
  const std::uint64_t syncs = group.sum.cost({Operation::sync}).calls;
  const std::uint64_t writes = group.sum.cost(any_write).calls;
  if (syncs < least_syncs_on_a_file * std::max(group.sum.count, group.processes))
    return std::nullopt;
  if (writes == 0 || syncs < writes / 2) return std::nullopt;
  return file_finding(sync_after_write, group, {Operation::sync},
                      fmt::format("{} for {}", counted(syncs, "sync"), counted(writes, "write")));
}

// Whether each process made the call on the same file again and again.
bool is_repeated(const FileGroup& group, Operation operation) {
  constexpr std::uint64_t least_calls = 100;
  constexpr std::uint64_t least_repeats = 20;
  const std::uint64_t calls = group.sum.cost({operation}).calls;
  return calls >= least_calls &&
         calls >= least_repeats * std::max(group.sum.count, group.processes);
}

std::optional<Finding> find_repeated_metadata(const FileGroup& group) {
  const auto times = [&group](Operation operation, std::string_view noun) {
    return fmt::format("{} of {}", counted(group.sum.cost({operation}).calls, noun),
                       counted(group.sum.count, "file"));
  };
  if (is_repeated(group, Operation::open)) {
    // The stats that come with each open would go with it.
    return file_finding(repeated_opens, group, {Operation::open, Operation::close, Operation::stat},
                        times(Operation::open, "open"));
  }
  if (!is_repeated(group, Operation::stat)) return std::nullopt;
  return file_finding(repeated_stats, group, {Operation::stat}, times(Operation::stat, "stat"));
}

std::optional<Finding> find_small_requests(const FileGroup& group, Operation small) {
  constexpr std::uint64_t least_requests = 1000;
  constexpr std::uint64_t least_for_an_open = 16;  // A small file cannot be read in large requests.
  const Cost cost = group.sum.cost({small});
  const std::uint64_t opens = std::max(group.sum.cost({Operation::open}).calls, group.sum.count);
  if (cost.calls < least_requests || cost.calls < least_for_an_open * opens) return std::nullopt;
  const bool reads = small == Operation::small_read;
  return file_finding(
      reads ? small_reads : small_writes, group, {small},
      fmt::format("{} of {} on average", counted(cost.calls, reads ? "read" : "write"),
                  bytes_text(cost.bytes / cost.calls)));
}

std::optional<Finding> find_one_rank_io(const std::vector<const Rank*>& peers) {
  constexpr double least_share = 0.95;
  const Rank& busiest = **std::max_element(
      peers.begin(), peers.end(),
      [](const Rank* a, const Rank* b) { return a->data_bytes < b->data_bytes; });
  std::uint64_t all_bytes = 0;
  Nanoseconds others_time = 0;
  for (const Rank* peer : peers) {
    all_bytes += peer->data_bytes;
    if (peer != &busiest) others_time += peer->in_io_calls;
  }
  const double share = ratio_of(busiest.data_bytes, all_bytes);
  if (share < least_share || busiest.costliest.empty()) return std::nullopt;

  const Nanoseconds usual_time = others_time / (peers.size() - 1);
  const auto function =
      std::max_element(busiest.costliest.begin(), busiest.costliest.end(),
                       [](const FunctionTime& a, const FunctionTime& b) { return a.io < b.io; });
  const bool collective = busiest.uses.mpi_io || busiest.uses.fortran_mpi_io;
  return make_finding(collective ? one_aggregator : one_rank,
                      busiest.in_io_calls - std::min(usual_time, busiest.in_io_calls),
                      fmt::format("{} of {} moved {} of the data", busiest.process.label(),
                                  grouped(peers.size()), percent_text(share)),
                      function->function);
}

// A straggler is one rank that spends far longer in some function than the median of the others.
class StragglerSearch {
 public:
  StragglerSearch(const std::vector<const Rank*>& peers, const CallTree& tree)
      : peers_(peers), tree_(tree) {}

  std::optional<Finding> find() const {
    std::set<LabelId> functions;
    for (const Rank* peer : peers_) {
      for (const FunctionTime& time : peer->costliest) functions.insert(time.function);
    }
    std::optional<Finding> worst;
    for (const LabelId function : functions) {
      std::optional<Finding> finding = find_in(function);
      if (finding && (!worst || finding->cost > worst->cost)) worst = std::move(finding);
    }
    return worst;
  }

 private:
  // Where MPI's calls are not in the trace, waiting for another rank is the own time of the
  // function that waits. Of three ranks or more most wait, so that the median tells; of two, each
  // looks like a straggler to the other.
  bool may_be_waiting(const Rank& rank, LabelId function) const {
    if (rank.process.layers_called.count(Layer::mpi) != 0) return false;
    const std::string& tag = tree_.label(function).comp;
    return tag == comp::comm ||
           (peers_.size() == 2 && (tag == comp::io || function == rank.outermost));
  }

  Nanoseconds time_in(const Rank& rank, LabelId function) const {
    for (const FunctionTime& time : rank.costliest) {
      if (time.function == function)
        return time.io + (may_be_waiting(rank, function) ? 0 : time.own);
    }
    // A function that is not listed took no more than the last that is.
    return rank.costliest.size() < Rank::most_functions
               ? 0
               : rank.costliest.back().own + rank.costliest.back().io;
  }

  std::optional<Finding> find_in(LabelId function) const {
    // Smaller differences come from the scheduler.
    constexpr Nanoseconds least_delay = 50'000'000;
    constexpr double least_share = 0.1;
    std::vector<std::pair<Nanoseconds, const Rank*>> times;
    times.reserve(peers_.size());
    for (const Rank* peer : peers_) times.emplace_back(time_in(*peer, function), peer);
    std::sort(times.begin(), times.end());
    const auto [most, slowest] = times.back();
    const Nanoseconds median = times[(times.size() - 1) / 2].first;
    const Nanoseconds delay = most - median;
    if (delay < std::max(median, least_delay) ||
        ratio_of(delay, slowest->wall_time()) < least_share) {
      return std::nullopt;
    }
    return make_finding(
        straggler, delay,
        fmt::format("{} took {}, and the others typically {}", slowest->process.label(),
                    duration_text(most), duration_text(median)),
        function);
  }

  const std::vector<const Rank*>& peers_;
  const CallTree& tree_;
};

// Keeps the patterns that cost enough to matter.
class Selection {
 public:
  explicit Selection(Nanoseconds run_time) : run_time_(run_time) {}

  // Returns whether it was kept.
  bool offer(std::optional<Finding> finding) {
    constexpr Nanoseconds least_cost = 1'000'000;
    constexpr double least_share = 0.05;
    if (!finding || finding->cost < least_cost || ratio_of(finding->cost, run_time_) < least_share)
      return false;
    finding->cost = std::min(finding->cost, run_time_);  // The cost is an estimate.
    findings_.push_back(std::move(*finding));
    return true;
  }

  std::vector<Finding> costliest() {
    constexpr std::size_t few = 5;
    std::stable_sort(findings_.begin(), findings_.end(),
                     [](const Finding& a, const Finding& b) { return a.cost > b.cost; });
    findings_.resize(std::min(findings_.size(), few));
    return findings_;
  }

 private:
  Nanoseconds run_time_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> find_patterns(const Report& report) {
  Selection selection(report.shown.duration());
  for (const FileGroup& group : report.file_groups) {
    if (group.kind != FileKind::data) continue;
    // Writes that are synced one by one cannot be gathered, so their size is not a second finding.
    const bool synced = selection.offer(find_sync_after_write(group));
    if (!synced) selection.offer(find_small_requests(group, Operation::small_write));
    selection.offer(find_small_requests(group, Operation::small_read));
    selection.offer(find_repeated_metadata(group));
  }

  // The steps of a workflow are not ranks, and need not be alike.
  const std::vector<const Rank*> peers = peers_among(report.profile.ranks);
  if (peers.size() > 1 && peers.front()->process.rank != peers.back()->process.rank) {
    // A rank that does all the I/O would also be a straggler.
    const bool lopsided = selection.offer(find_one_rank_io(peers));
    if (!lopsided) selection.offer(StragglerSearch(peers, report.profile.tree).find());
  }

  std::vector<Finding> findings = selection.costliest();
  if (report.coverage) {
    for (Finding& finding : findings) {
      finding.place = place_of(*report.coverage, report.profile.tree.label(finding.function));
    }
  }
  return findings;
}

}  // namespace dft::report
