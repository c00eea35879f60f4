#include "report/analysis/io_functions.h"

#include <algorithm>
#include <limits>
#include <set>
#include <string>

#include "annotate/syntax/words.h"
#include "dftracer/format.h"
#include "support/text.h"
#include "support/units.h"

namespace dft::report {
namespace {

// "mod_io::saveField2d" gives "save", "field" and "d".
std::vector<std::string> words_in_name(std::string_view name) {
  name = name.substr(0, name.find('<'));
  return annotate::split_name(name.substr(name.find_last_of(":.") + 1));
}

bool is_named_for_io(const Label& function) {
  const std::vector<std::string> words = words_in_name(function.name);
  // "solve_and_write" has two jobs.
  if (std::find(words.begin(), words.end(), "and") != words.end()) return false;
  return std::any_of(words.begin(), words.end(), [](const std::string& word) {
    return word == "io" || starts_with_any(word, {"read", "writ", "load", "save", "store", "dump",
                                                  "input", "output", "print", "checkpoint"});
  });
}

// The bytes of the data files on which the function itself made a call.
std::uint64_t bytes_of_its_files(const std::vector<FileGroup>& groups, LabelId function) {
  std::uint64_t bytes = 0;
  for (const FileGroup& group : groups) {
    if (group.kind != FileKind::data) continue;
    const auto& costs = group.sum.costs;
    const auto is_its_call = [function](const auto& cost) { return cost.first.first == function; };
    if (std::any_of(costs.begin(), costs.end(), is_its_call)) bytes += group.sum.total_cost().bytes;
  }
  return bytes;
}

// By node: whether it is a call of the function, or lies below one.
std::vector<bool> nodes_inside(const CallTree& tree, LabelId function) {
  const auto& nodes = tree.nodes();
  std::vector<bool> is_inside(nodes.size());
  for (NodeId id = 1; id < nodes.size(); ++id) {
    is_inside[id] = is_inside[nodes[id].parent] || nodes[id].label == function;
  }
  return is_inside;
}

// The bytes that the function and its callees moved.
Totals bytes_inside(const CallTree& tree, LabelId function) {
  const std::vector<bool> is_inside = nodes_inside(tree, function);
  Totals bytes;
  for (NodeId id = 1; id < is_inside.size(); ++id) {
    if (is_inside[id]) bytes.add_bytes(tree.nodes()[id].totals);
  }
  return bytes;
}

// All 0 unless the function is among the process's costliest.
FunctionTime time_in_process(const ProcessProfile& process, LabelId function) {
  for (const FunctionTime& time : process.costliest) {
    if (time.function == function) return time;
  }
  return {};
}

// A function's time is summed over threads. This shrinks it to its part of the wall time.
Nanoseconds own_wall_time(const FunctionTime& time, const ProcessProfile& process) {
  const double threads_at_work = ratio_of(process.in_all_functions.total(), process.wall_time());
  return rounded(static_cast<double>(time.own) / std::max(threads_at_work, 1.0));
}

bool any_process_uses(const Profile& profile, bool (ProcessProfile::*uses)() const) {
  return std::any_of(profile.processes.begin(), profile.processes.end(),
                     [uses](const ProcessProfile& process) { return (process.*uses)(); });
}

// The library that the program used, and whose calls are not in the trace.
std::optional<IoInterface> unrecorded_library(const Profile& profile) {
  const bool hdf5 = any_process_uses(profile, &ProcessProfile::uses_unrecorded_hdf5);
  const bool mpi_io = any_process_uses(profile, &ProcessProfile::uses_unrecorded_mpi_io);
  if (hdf5 && mpi_io) return IoInterface::mpi_io_or_hdf5;
  if (hdf5) return IoInterface::hdf5;
  if (mpi_io) return IoInterface::mpi_io;
  return std::nullopt;
}

bool is_python_program(const Profile& profile) {
  return std::all_of(
      profile.processes.begin(), profile.processes.end(), [](const ProcessProfile& process) {
        return starts_with(process.summary.program, "python") || process.data_bytes == 0;
      });
}

// The node with the most calls among those that moved such bytes for the function. The root if
// there is none.
NodeId busiest_transfer(const CallTree& tree, LabelId function, std::uint64_t Totals::*bytes) {
  const auto& nodes = tree.nodes();
  const std::vector<LabelId> function_of = function_of_nodes(tree);
  NodeId busiest = CallTree::root;
  for (NodeId id = 1; id < nodes.size(); ++id) {
    if (function_of[id] != function || nodes[id].totals.*bytes == 0) continue;
    if (nodes[id].totals.calls > nodes[busiest].totals.calls) busiest = id;
  }
  return busiest;
}

// The node that moved the most bytes for the function or its callees.
NodeId largest_transfer(const CallTree& tree, LabelId function) {
  const auto bytes_of = [&tree](NodeId id) {
    return tree.nodes()[id].totals.bytes_read + tree.nodes()[id].totals.bytes_written;
  };
  const std::vector<bool> is_inside = nodes_inside(tree, function);
  NodeId largest = CallTree::root;
  for (NodeId id = 1; id < is_inside.size(); ++id) {
    if (is_inside[id] && bytes_of(id) > bytes_of(largest)) largest = id;
  }
  return largest;
}

// The layer of the call that the program itself made to reach this node.
Layer outermost_layer(const CallTree& tree, NodeId node) {
  const std::vector<bool> in_io_call = io_call_nodes(tree);
  while (in_io_call[tree.nodes()[node].parent]) node = tree.nodes()[node].parent;
  return tree.label(tree.nodes()[node]).layer;
}

IoInterface interface_behind(const Profile& profile, LabelId function, NodeId transfer) {
  const CallTree& tree = profile.tree;
  const Layer layer = outermost_layer(tree, transfer);
  if (layer == Layer::hdf5) return IoInterface::hdf5;
  if (layer == Layer::mpi_io) return IoInterface::mpi_io;

  const Label& call = tree.label(tree.nodes()[transfer]);
  if (call.category == dftracer::category::stdio) return IoInterface::stdio;
  // Both libraries give an offset with each request, as a language's own files do not.
  if (starts_with_any(call.name, {"pread", "pwrite"})) {
    if (const std::optional<IoInterface> library = unrecorded_library(profile)) return *library;
  }
  const Label& caller = tree.label(function);
  if (caller.is_fortran()) return IoInterface::fortran;
  if (!caller.is_compiled() && is_python_program(profile)) return IoInterface::python;
  return IoInterface::posix;
}

bool may_wait_in(const Profile& profile, const Label& function) {
  return std::any_of(profile.processes.begin(), profile.processes.end(),
                     [&function](const ProcessProfile& process) {
                       return process.summary.rank.value_or(0) > 0 &&
                              !process.records_mpi_calls_of(function);
                     });
}

Nanoseconds most_own_time(const Profile& profile, LabelId function) {
  Nanoseconds most = 0;
  for (const ProcessProfile& process : profile.processes) {
    most = std::max(most, own_wall_time(time_in_process(process, function), process));
  }
  return most;
}

// The rank that comes last to a collective call waits for nobody, so its time is the call's own.
// Ranks that move little of the data are left out, since they may have no part in the function.
Nanoseconds least_own_time(const Profile& profile, LabelId function) {
  std::uint64_t most_bytes = 0;
  for (const ProcessProfile& process : profile.processes) {
    most_bytes = std::max(most_bytes, process.data_bytes);
  }
  Nanoseconds least = std::numeric_limits<Nanoseconds>::max();
  for (const ProcessProfile& process : profile.processes) {
    if (process.data_bytes < most_bytes / 2) continue;
    least = std::min(least, own_wall_time(time_in_process(process, function), process));
  }
  return least;
}

bool is_much_of_run(Nanoseconds time, Nanoseconds run_time) {
  constexpr double least_share = 0.2;
  constexpr Nanoseconds least_time = 100 * trace::millisecond;
  return time >= least_time && ratio_of(time, run_time) >= least_share;
}

// Any pass over the data takes some time. That is no fault if it is quick, or if the I/O is slower.
bool is_slow_for(std::uint64_t bytes, const Profile& profile, LabelId function) {
  constexpr double good_bytes_per_second = 100 << 20;
  FunctionTime sum;
  for (const ProcessProfile& process : profile.processes) {
    const FunctionTime time = time_in_process(process, function);
    sum.own += time.own;
    sum.io += time.io;
  }
  return sum.own > sum.io && per_second(bytes, sum.own) < good_bytes_per_second;
}

std::optional<IoInterface> unrecorded_library_of(const Profile& profile, LabelId function) {
  const IoInterface interface =
      interface_behind(profile, function, largest_transfer(profile.tree, function));
  if (interface != unrecorded_library(profile)) return std::nullopt;
  return interface;
}

std::optional<SlowIoFunction> as_slow_io_function(const Profile& profile,
                                                  const std::vector<FileGroup>& groups,
                                                  LabelId function, Nanoseconds run_time) {
  // With fewer bytes, the time is more likely spent on what the file describes than on the file.
  constexpr std::uint64_t least_bytes = 1 << 20;
  const Label& label = profile.tree.label(function);
  if (!is_named_for_io(label)) return std::nullopt;

  SlowIoFunction slow{function};
  slow.may_wait = may_wait_in(profile, label);
  slow.own_time =
      slow.may_wait ? least_own_time(profile, function) : most_own_time(profile, function);
  if (!is_much_of_run(slow.own_time, run_time)) return std::nullopt;

  const Totals moved = bytes_inside(profile.tree, function);
  slow.bytes =
      std::min(bytes_of_its_files(groups, function), moved.bytes_read + moved.bytes_written);
  if (slow.bytes < least_bytes || !is_slow_for(slow.bytes, profile, function)) return std::nullopt;
  slow.unrecorded_library = unrecorded_library_of(profile, function);
  return slow;
}

}  // namespace

std::vector<SlowIoFunction> find_slow_io_functions(const Profile& profile,
                                                   const std::vector<FileGroup>& groups,
                                                   Nanoseconds run_time) {
  std::set<LabelId> candidates;
  for (const ProcessProfile& process : profile.processes) {
    // Without the guard, a function's own time holds DFTracer's cost and the calls that it misses.
    if (!process.summary.guarded) continue;
    for (const FunctionTime& time : process.costliest) {
      if (is_much_of_run(time.own, run_time)) candidates.insert(time.function);
    }
  }
  std::vector<SlowIoFunction> found;
  for (const LabelId function : candidates) {
    const auto slow = as_slow_io_function(profile, groups, function, run_time);
    if (slow) found.push_back(*slow);
  }
  return found;
}

IoInterface interface_of(const Profile& profile, LabelId function, std::uint64_t Totals::*bytes) {
  return interface_behind(profile, function, busiest_transfer(profile.tree, function, bytes));
}

}  // namespace dft::report
