#include "report/analysis/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/analysis/imbalance.h"
#include "report/analysis/io_functions.h"
#include "report/analysis/stragglers.h"
#include "support/text.h"
#include "support/units.h"

namespace dft::report {
namespace {

struct Pattern {
  std::string_view name;
  std::string_view help;
};

namespace pattern {
constexpr Pattern small_files{
    "many-small-files", "put more into each file: larger chunks, or one file that holds many"};
constexpr Pattern slow_code{
    "time-around-io", "look for formatting, parsing, compression or copies that it can do without"};
constexpr Pattern slow_mpi_io{
    "time-around-io",
    "make fewer and larger collective calls, and let the ranks reach them together"};
constexpr Pattern slow_hdf5{"time-around-io",
                            "use larger chunks, fewer datasets, or a quicker compression filter"};
constexpr Pattern slow_library{
    "time-around-io", "make fewer and larger collective calls; in HDF5, use fewer datasets"};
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

Pattern small_requests(IoInterface interface) {
  constexpr std::string_view name = "small-requests";
  switch (interface) {
    case IoInterface::stdio:
      return {name, "give the stream a buffer of 1 MiB with setvbuf, and flush or seek less often"};
    case IoInterface::fortran:
      return {name, "move whole arrays in each statement, and flush less often"};
    case IoInterface::python:
      return {name, "move 1 MiB or more at a time, or open the file with buffering=1 << 20"};
    case IoInterface::mpi_io:
      return {name, "move more in each MPI-IO call, and use the collective calls (_all)"};
    case IoInterface::hdf5:
      return {name, "in HDF5, use chunks of 1 MiB or more, and move whole chunks in each call"};
    case IoInterface::mpi_io_or_hdf5:
      return {name,
              "move more in each MPI-IO or HDF5 call; use collective calls, and large chunks"};
    case IoInterface::posix:
      break;
  }
  return {name, "gather them into requests of 1 MiB or more"};
}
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
std::optional<Finding> find_small_requests(const Profile& profile, const FileGroup& group,
                                           Operation small) {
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
  const LabelId function = cost_by_function(group.sum, {small}).front().first;
  const IoInterface interface =
      interface_of(profile, function, reads ? &Totals::bytes_read : &Totals::bytes_written);
  return make_file_finding(pattern::small_requests(interface), group, {small}, message);
}

// The innermost folder that holds both, with its last slash.
std::string common_folder(std::string_view first, std::string_view second) {
  const auto ends = std::mismatch(first.begin(), first.end(), second.begin(), second.end());
  const std::string_view shared = first.substr(0, ends.first - first.begin());
  return std::string(shared.substr(0, shared.rfind('/') + 1));
}

enum class Access { only_read, written };

// The small data files as one group, whatever their names. Its path is the folder that holds them.
FileGroup small_files_of(const FileTable& table, Access access) {
  constexpr std::uint64_t small_file = 64 << 10;
  FileGroup group;
  std::set<std::uint64_t> known_processes;
  for (const File& file : table.files()) {
    const Cost writes = file.cost(any_write);
    if ((writes.bytes != 0) != (access == Access::written)) continue;
    const Cost moved = writes.bytes != 0 ? writes : file.cost(any_read);
    // A pool also counts the paths that were only looked at.
    const std::uint64_t count = std::min(file.count, moved.calls);
    if (moved.bytes == 0 || moved.bytes >= small_file * count) continue;
    if (file.kind() != FileKind::data) continue;
    group.sum.path = common_folder(group.sum.count == 0 ? file.path : group.sum.path, file.path);
    group.sum.count += count;
    group.sum.busy_time += file.busy_time;
    group.sum.add_calls(file);
    known_processes.insert(file.some_process);
    group.processes = std::max<std::uint64_t>(
        {group.processes, file.transferring_processes, known_processes.size()});
  }
  return group;
}

std::optional<Finding> find_small_files(const FileTable& table, Access access) {
  constexpr std::uint64_t least_files = 1000;
  // A large job has many files if each rank has just a log.
  constexpr std::uint64_t least_for_a_process = 16;
  const FileGroup group = small_files_of(table, access);
  const std::uint64_t count = group.sum.count;
  if (count < std::max(least_files, least_for_a_process * group.processes)) return std::nullopt;
  const bool written = access == Access::written;
  const std::uint64_t bytes = group.sum.cost(written ? any_write : any_read).bytes;
  return make_file_finding(pattern::small_files, group, any_operation,
                           fmt::format("{} {}, with {} each on average", counted(count, "file"),
                                       written ? "written" : "read", bytes_text(bytes / count)));
}

Finding describe(const SlowIoFunction& slow) {
  const auto finding = [&slow](const Pattern& pattern, std::string_view where) {
    const char* waits = slow.may_wait ? ", and may hold waits for other ranks" : "";
    const std::string message =
        fmt::format("it moved {}; the time is {}{}", bytes_text(slow.bytes), where, waits);
    return make_finding(pattern, slow.own_time, message, slow.function);
  };
  if (slow.unrecorded_library == IoInterface::hdf5) {
    return finding(pattern::slow_hdf5, "its own or HDF5's");
  }
  if (slow.unrecorded_library == IoInterface::mpi_io) {
    return finding(pattern::slow_mpi_io, "its own or MPI-IO's");
  }
  if (slow.unrecorded_library == IoInterface::mpi_io_or_hdf5) {
    return finding(pattern::slow_library, "its own, MPI-IO's or HDF5's");
  }
  return finding(pattern::slow_code, "outside its I/O calls");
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

Finding describe(const Straggler& straggler) {
  const std::string message = fmt::format(
      "{} took {}{}, and the others typically {}{}", straggler.rank->summary.label(),
      duration_text(straggler.time), straggler.only_io ? " in I/O calls" : "",
      straggler.median_is_upper_bound ? "at most " : "", duration_text(straggler.median));
  return make_finding(pattern::straggler, straggler.delay(), message, straggler.function);
}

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
    if (matters(finding)) add_at_any_cost(std::move(finding));
  }

  void add_at_any_cost(std::optional<Finding> finding) {
    if (!finding) return;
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

void add_file_patterns(const Profile& profile, const FileGroup& group, FindingList& list) {
  const std::optional<Finding> syncs = find_sync_after_write(group);
  list.add(syncs);
  // Writes that are synced one by one cannot be gathered, so their size is no second finding.
  if (!list.matters(syncs)) list.add(find_small_requests(profile, group, Operation::small_write));
  list.add(find_small_requests(profile, group, Operation::small_read));
  list.add(find_repeated_metadata(group));
}

void add_rank_patterns(const Profile& profile, FindingList& list) {
  const ProcessSelection ranks = comparable_processes(profile.processes);
  // The steps of a workflow are not ranks, and need not be alike.
  if (ranks.size() < 2 || ranks.front()->summary.rank == ranks.back()->summary.rank) return;
  const std::optional<Finding> one_rank_io = find_one_rank_io(ranks);
  list.add(one_rank_io);
  // A rank that does all the I/O would also be a straggler.
  if (list.matters(one_rank_io)) return;
  const std::optional<Straggler> straggler = find_straggler(ranks, profile.tree);
  if (straggler) list.add(describe(*straggler));
}

}  // namespace

std::vector<Finding> find_patterns(const Profile& profile, const std::vector<FileGroup>& groups,
                                   Nanoseconds run_time) {
  FindingList list(run_time);
  for (const FileGroup& group : groups) {
    if (group.kind == FileKind::data) add_file_patterns(profile, group, list);
  }
  list.add(find_small_files(profile.files, Access::only_read));
  // Written files stay, and burden the file system and each later reader, however quick they were.
  list.add_at_any_cost(find_small_files(profile.files, Access::written));
  for (const SlowIoFunction& slow : find_slow_io_functions(profile, groups, run_time)) {
    list.add(describe(slow));
  }
  add_rank_patterns(profile, list);
  return list.costliest();
}

}  // namespace dft::report
