#include "report/profile/ledger.h"

#include <algorithm>
#include <numeric>

#include "report/units.h"

namespace dft::report {
namespace {

double sum_of(const std::vector<double>& cells) {
  return std::accumulate(cells.begin(), cells.end(), 0.0);
}

}  // namespace

Team& Team::operator+=(const Team& other) {
  threads = std::max(threads, other.threads);
  duration += other.duration;
  mean_work += other.mean_work;
  most_work += other.most_work;
  return *this;
}

Ledger::Ledger(CallTree& tree, FileTable& files, const TimeGrid& grid)
    : tree_(tree),
      files_(files),
      accounts_(tree.nodes().size()),
      grid_(grid),
      bytes_read_(grid.size()),
      bytes_written_(grid.size()),
      io_time_(grid.size()),
      thread_io_time_(grid.size()),
      share_without_io_(grid.size(), 1.0) {}

void Ledger::begin_thread(bool is_main) { on_main_thread_ = is_main; }

void Ledger::end_thread() {
  settle_library_call();
  for (const auto& [file, time] : thread_time_by_file_)
    files_[file].most_time = std::max(files_[file].most_time, time);
  thread_time_by_file_.clear();

  const double thread_total = sum_of(thread_io_time_);
  if (on_main_thread_) main_thread_io_time_ = thread_total;
  most_thread_io_time_ = std::max(most_thread_io_time_, thread_total);
  const auto width = static_cast<double>(grid_.cell_width());
  for (std::size_t cell = 0; cell < io_time_.size(); ++cell) {
    io_time_[cell] += thread_io_time_[cell];
    share_without_io_[cell] *= 1 - std::min(thread_io_time_[cell] / width, 1.0);
    thread_io_time_[cell] = 0;
  }
  on_main_thread_ = false;
}

NodeId Ledger::node_of(LabelId label, NodeId caller) {
  const Account above = accounts_[caller];
  const Label& called = tree_.label(label);
  if (called.layer == Layer::openmp && above.function != CallTree::no_function) {
    // Every region has the same name, so the list of functions would otherwise merge them all.
    const std::string opener = tree_.label(above.function).qualified_name();
    LabelView named = called.view();
    named.detail = opener;
    label = tree_.intern(named);
  }
  const NodeId node = tree_.child(caller, label);
  if (node >= accounts_.size()) {
    accounts_.resize(node + 1);
    accounts_[node].function = called.is_annotated() ? label : above.function;
    accounts_[node].in_io_call =
        trace::is_io(called.layer) || (above.in_io_call && !called.is_annotated());
  }
  return node;
}

void Ledger::add_time(NodeId node, double time) {
  accounts_[node].own_time += time;
  if (on_main_thread_) accounts_[node].main_thread_time += time;
}

void Ledger::add_to_file(const Span& span, LabelId function) {
  if (span.file == no_file) return;
  const std::uint64_t bytes = std::max(span.bytes_read, span.bytes_written);
  Cost& use = files_[span.file].uses[{function, span.operation}];
  use += {span.calls, span.net_duration(), bytes};
  thread_time_by_file_[span.file] += span.net_duration();
  if (library_call_.duration != 0)
    library_call_.parts.push_back({span.file, &use, span.net_duration()});
}

// A call's callees are booked right after it, so the first span from outside ends it.
void Ledger::follow_library_call(const Span& span, NodeId caller) {
  const Label& label = tree_.label(span.label);
  if (!accounts_[caller].in_io_call) {
    settle_library_call();
    if (label.layer == Layer::mpi_io || label.layer == Layer::hdf5)
      library_call_.duration = span.net_duration();
  } else if (label.is_annotated()) {
    // The library called the program back, so the call's time is not all for its files.
    library_call_ = {};
  }
}

// What the library spent around its calls on files is part of their cost: in collective I/O it is
// most of it.
void Ledger::settle_library_call() {
  // A call that was shorter than the clock's tick still gets a share.
  const auto weight = [](const LibraryCall::Part& part) {
    return std::max<Nanoseconds>(part.time, 1);
  };
  Nanoseconds on_files = 0;
  Nanoseconds all_weight = 0;
  for (const auto& part : library_call_.parts) {
    on_files += part.time;
    all_weight += weight(part);
  }
  const Nanoseconds around = library_call_.duration - std::min(on_files, library_call_.duration);
  for (const auto& part : library_call_.parts) {
    const Nanoseconds share =
        rounded(static_cast<double>(around) * ratio_of(weight(part), all_weight));
    part.use->time += share;
    thread_time_by_file_[part.file] += share;
  }
  library_call_.duration = 0;
  library_call_.parts.clear();
}

void Ledger::add_to_team(const Span& span, LabelId function) {
  Regions& regions = regions_[function];
  const auto time = static_cast<double>(span.net_duration());
  if (span.is(Span::omp_parallel)) {
    regions.duration += span.net_duration();
  } else {
    // What is not a thread's share is a barrier inside one.
    regions.work_by_thread[span.thread] += span.is(Span::omp_thread) ? time : -time;
  }
}

NodeId Ledger::add(const Span& span, NodeId caller, bool caller_on_same_thread) {
  const NodeId node = node_of(span.label, caller);
  const auto time = static_cast<double>(span.net_duration());
  tree_.totals(node) += span.totals();
  add_time(node, time);
  if (caller_on_same_thread) add_time(caller, -time);

  const Account& account = accounts_[node];
  if (account.in_io_call && !accounts_[caller].in_io_call)
    grid_.spread(time, span.start, span.end(), thread_io_time_);
  follow_library_call(span, caller);
  add_to_file(span, account.function);
  if (tree_.label(span.label).layer == Layer::openmp) add_to_team(span, account.function);
  return node;
}

void Ledger::add_aside(const Span& span, std::string_view title) {
  Totals& totals = tree_.totals(tree_.child(tree_.aside(title), span.label));
  totals += span.totals();
  totals.inclusive += span.duration;
  accounts_.resize(tree_.nodes().size());
  settle_library_call();
  add_to_file(span, CallTree::no_function);
}

void Ledger::plot(const Span& span) {
  if (span.bytes_read != 0)
    grid_.spread(static_cast<double>(span.bytes_read), span.start, span.end(), bytes_read_);
  if (span.bytes_written != 0) {
    grid_.spread(static_cast<double>(span.bytes_written), span.start, span.end(), bytes_written_);
  }
}

void Ledger::close() {
  for (auto node = static_cast<NodeId>(accounts_.size() - 1); node != CallTree::root; --node) {
    const NodeId parent = tree_.nodes()[node].parent;
    Totals& totals = tree_.totals(node);
    totals.exclusive = rounded(accounts_[node].own_time);
    totals.inclusive += totals.exclusive;
    if (parent != CallTree::root && !tree_.is_aside(parent))
      tree_.totals(parent).inclusive += totals.inclusive;
  }
}

std::vector<Nanoseconds> Ledger::main_thread_times() const {
  std::vector<Nanoseconds> times;
  times.reserve(accounts_.size());
  for (const Account& account : accounts_) times.push_back(rounded(account.main_thread_time));
  return times;
}

// Folded records do not say when each call ran, so within a cell the threads are taken to be
// independent. That is exact for a single thread, and for threads that are in I/O together or in
// turns for longer than a cell.
Nanoseconds Ledger::io_beside_main_thread() const {
  const double cells_with_io =
      static_cast<double>(share_without_io_.size()) - sum_of(share_without_io_);
  const double estimate = cells_with_io * static_cast<double>(grid_.cell_width());
  return rounded(std::min(std::max(estimate, most_thread_io_time_), sum_of(io_time_)) -
                 main_thread_io_time_);
}

double Ledger::io_concurrency() const {
  const double wall_time = main_thread_io_time_ + static_cast<double>(io_beside_main_thread());
  return wall_time > 0 ? std::max(sum_of(io_time_) / wall_time, 1.0) : 1.0;
}

Activity Ledger::activity() const {
  Activity activity{grid_};
  activity.cells.reserve(io_time_.size());
  for (std::size_t cell = 0; cell < io_time_.size(); ++cell) {
    activity.cells.push_back({static_cast<float>(bytes_read_[cell]),
                              static_cast<float>(bytes_written_[cell]),
                              static_cast<float>(io_time_[cell])});
  }
  return activity;
}

std::map<LabelId, Team> Ledger::teams() const {
  std::map<LabelId, Team> teams;
  for (const auto& [function, regions] : regions_) {
    Team team{regions.work_by_thread.size(), regions.duration};
    if (team.threads < 2) continue;
    for (const auto& [thread, work] : regions.work_by_thread) {
      team.mean_work += rounded(work);
      team.most_work = std::max(team.most_work, rounded(work));
    }
    team.mean_work /= team.threads;
    if (team.mean_work != 0) teams.emplace(function, team);
  }
  return teams;
}

}  // namespace dft::report
