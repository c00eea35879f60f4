#include "report/profile/accumulator.h"

#include <algorithm>

#include "support/units.h"

namespace dft::report {

Team& Team::operator+=(const Team& other) {
  threads = std::max(threads, other.threads);
  duration += other.duration;
  mean_work += other.mean_work;
  most_work += other.most_work;
  return *this;
}

Accumulator::Accumulator(CallTree& tree, FileTable& files, ActivityRecorder& activity)
    : tree_(tree), files_(files), activity_(activity), states_(tree.nodes().size()) {}

void Accumulator::begin_thread(bool is_main) { on_main_thread_ = is_main; }

void Accumulator::end_thread() {
  end_library_call();
  for (const auto& [file, time] : time_by_file_) {
    files_[file].most_time = std::max(files_[file].most_time, time);
  }
  time_by_file_.clear();
  activity_.end_thread(on_main_thread_);
  on_main_thread_ = false;
}

NodeId Accumulator::add(const CallRecord& call, NodeId caller) {
  add_own_time(caller, -static_cast<double>(call.net_duration()));
  return add_outermost(call, caller);
}

NodeId Accumulator::add_outermost(const CallRecord& call, NodeId parent) {
  const NodeId node = node_for(call.label, parent);
  tree_.totals(node) += call.totals();
  add_own_time(node, static_cast<double>(call.net_duration()));

  const NodeState& state = states_[node];
  if (state.in_io_call && !states_[parent].in_io_call) {
    activity_.add_io_time(call.net_duration(), call.start, call.end());
  }
  track_library_call(call, parent);
  add_to_file(call, state.function);
  if (tree_.label(call.label).layer == Layer::openmp) add_to_team(call, state.function);
  return node;
}

void Accumulator::add_aside(const CallRecord& call, std::string_view title) {
  Totals& totals = tree_.totals(tree_.child(tree_.aside(title), call.label));
  totals += call.totals();
  totals.inclusive += call.duration;
  states_.resize(tree_.nodes().size());
  end_library_call();
  add_to_file(call, CallTree::no_function);
}

void Accumulator::add_to_activity(const CallRecord& call) {
  activity_.add_bytes(call.bytes_read, call.bytes_written, call.start, call.end());
}

NodeId Accumulator::node_for(LabelId label, NodeId caller) {
  const NodeState above = states_[caller];
  const Label& called = tree_.label(label);
  if (called.layer == Layer::openmp && above.function != CallTree::no_function) {
    // Every region has the same name, so the list of functions would otherwise merge them all.
    const std::string opener = tree_.label(above.function).qualified_name();
    LabelView with_opener = called.view();
    with_opener.detail = opener;
    label = tree_.intern(with_opener);
  }
  const NodeId node = tree_.child(caller, label);
  if (node >= states_.size()) {
    states_.resize(node + 1);
    states_[node].function = called.is_annotated() ? label : above.function;
    states_[node].in_io_call = is_in_io_call(called, above.in_io_call);
  }
  return node;
}

void Accumulator::add_own_time(NodeId node, double time) {
  states_[node].own_time += time;
  if (on_main_thread_) states_[node].main_thread_time += time;
}

void Accumulator::add_to_file(const CallRecord& call, LabelId function) {
  if (call.file == no_file) return;
  const Nanoseconds time = call.net_duration();
  Cost& cost = files_[call.file].costs[{function, call.operation}];
  cost += {call.calls, time, std::max(call.bytes_read, call.bytes_written)};
  time_by_file_[call.file] += time;
  if (library_call_.duration != 0) library_call_.file_calls.push_back({call.file, &cost, time});
}

// A call's callees are added right after it, so the first call from outside I/O ends it.
void Accumulator::track_library_call(const CallRecord& call, NodeId caller) {
  const Label& label = tree_.label(call.label);
  if (!states_[caller].in_io_call) {
    end_library_call();
    if (label.layer == Layer::mpi_io || label.layer == Layer::hdf5) {
      library_call_.duration = call.net_duration();
    }
  } else if (label.is_annotated()) {
    // The library called the program back, so the call's time is not all for its files.
    library_call_ = {};
  }
}

// What the library spent around its calls on files is part of their cost, and in collective I/O
// it is most of it. Each of those calls gets a share in proportion to its own time.
void Accumulator::end_library_call() {
  // A call that was shorter than the clock's tick still gets a share.
  const auto weight_of = [](const LibraryCall::FileCall& call) {
    return std::max<Nanoseconds>(call.time, 1);
  };
  Nanoseconds on_files = 0;
  Nanoseconds total_weight = 0;
  for (const auto& call : library_call_.file_calls) {
    on_files += call.time;
    total_weight += weight_of(call);
  }
  const Nanoseconds around = library_call_.duration - std::min(on_files, library_call_.duration);
  for (const auto& call : library_call_.file_calls) {
    const Nanoseconds share =
        rounded(static_cast<double>(around) * ratio_of(weight_of(call), total_weight));
    call.cost->time += share;
    time_by_file_[call.file] += share;
  }
  library_call_.duration = 0;
  library_call_.file_calls.clear();
}

void Accumulator::add_to_team(const CallRecord& call, LabelId function) {
  Regions& regions = regions_[function];
  if (call.is(CallRecord::omp_parallel)) {
    regions.duration += call.net_duration();
  } else if (call.is(CallRecord::omp_thread)) {
    regions.work_by_thread[call.thread] += static_cast<double>(call.net_duration());
  } else {
    // It is a barrier, inside the thread's share.
    regions.work_by_thread[call.thread] -= static_cast<double>(call.net_duration());
  }
}

void Accumulator::finish() {
  for (auto node = static_cast<NodeId>(states_.size() - 1); node != CallTree::root; --node) {
    const NodeId parent = tree_.nodes()[node].parent;
    Totals& totals = tree_.totals(node);
    totals.exclusive = rounded(states_[node].own_time);
    totals.inclusive += totals.exclusive;
    if (parent != CallTree::root && !tree_.is_aside(parent)) {
      tree_.totals(parent).inclusive += totals.inclusive;
    }
  }
}

std::vector<Nanoseconds> Accumulator::main_thread_times() const {
  std::vector<Nanoseconds> times;
  times.reserve(states_.size());
  for (const NodeState& state : states_) times.push_back(rounded(state.main_thread_time));
  return times;
}

std::map<LabelId, Team> Accumulator::teams() const {
  std::map<LabelId, Team> teams;
  for (const auto& [function, regions] : regions_) {
    Team team{regions.work_by_thread.size(), regions.duration};
    if (team.threads < 2) continue;
    Nanoseconds all_work = 0;
    for (const auto& [thread, work] : regions.work_by_thread) {
      all_work += rounded(work);
      team.most_work = std::max(team.most_work, rounded(work));
    }
    team.mean_work = all_work / team.threads;
    if (team.mean_work != 0) teams.emplace(function, team);
  }
  return teams;
}

}  // namespace dft::report
