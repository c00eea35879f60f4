#include "report/profile/time_split.h"

#include <algorithm>

#include "support/units.h"

namespace dft::report {
namespace {

// What a node calls directly.
struct Callees {
  Nanoseconds io = 0;
  Nanoseconds comm = 0;
  bool any_annotated = false;
};

std::vector<Callees> callees_of_nodes(const CallTree& tree) {
  std::vector<Callees> callees(tree.nodes().size());
  for (const Node& node : tree.nodes()) {
    const Layer layer = tree.label(node).layer;
    Callees& of_parent = callees[node.parent];
    if (trace::is_io(layer)) of_parent.io += node.totals.inclusive;
    if (layer == Layer::mpi) of_parent.comm += node.totals.inclusive;
    if (layer == Layer::application || layer == Layer::openmp) of_parent.any_annotated = true;
  }
  return callees;
}

// Whether a function does so little beside its library calls, which took `in_calls`, that this is
// no work of its own.
bool only_wraps_calls(const Totals& function, Nanoseconds in_calls) {
  constexpr Nanoseconds most_in_one_call = 20 * trace::microsecond;
  return function.exclusive <= in_calls / 4 &&
         function.exclusive <= function.calls * most_in_one_call;
}

std::string_view comp_of_own_work(std::string_view tag) {
  return tag.empty() || tag == comp::io || tag == comp::comm ? comp::other : tag;
}

std::string_view comp_of_function(const Label& label, const Totals& totals,
                                  const Callees& callees) {
  if (!callees.any_annotated) {
    if (label.comp == comp::io && only_wraps_calls(totals, callees.io)) return comp::io;
    if (label.comp == comp::comm && only_wraps_calls(totals, callees.comm)) return comp::comm;
  }
  return comp_of_own_work(label.comp);
}

// Shrinks the comps other than `io` in proportion, if they do not fit the wall time beside it.
// Other threads' I/O thus takes its room from whatever the main thread did meanwhile, which is
// often to wait for them. Returns the wall time that is left over.
Nanoseconds fit_into_wall_time(TimeSplit& split, Nanoseconds wall) {
  const Nanoseconds io = std::min(time_of(split, comp::io), wall);
  Nanoseconds left = wall - io;
  double others = 0;
  for (const auto& [name, totals] : split) {
    if (name != comp::io) others += static_cast<double>(totals.exclusive);
  }
  const double scale = others > static_cast<double>(left) ? static_cast<double>(left) / others : 1;
  for (auto& [name, totals] : split) {
    if (name == comp::io) {
      totals.exclusive = io;
    } else {
      totals.exclusive = std::min(rounded(static_cast<double>(totals.exclusive) * scale), left);
      left -= totals.exclusive;
    }
  }
  return left;
}

void add_time_to(TimeSplit& split, std::string_view name, Nanoseconds time) {
  if (time != 0) split[std::string(name)].exclusive += time;
}

}  // namespace

std::vector<std::string_view> comp_of_nodes(const CallTree& tree) {
  const auto& nodes = tree.nodes();
  const std::vector<Callees> callees = callees_of_nodes(tree);
  const std::vector<bool> in_io_call = io_call_nodes(tree);
  std::vector<std::string_view> comps(nodes.size(), comp::other);
  // By node: the tag of the innermost annotated function at or above it.
  std::vector<std::string_view> tags(nodes.size());
  for (NodeId id = 1; id < nodes.size(); ++id) {
    const Label& label = tree.label(nodes[id]);
    tags[id] = label.is_annotated() ? std::string_view(label.comp) : tags[nodes[id].parent];
    if (in_io_call[id]) {
      comps[id] = comp::io;
    } else if (label.is_annotated()) {
      comps[id] = comp_of_function(label, nodes[id].totals, callees[id]);
    } else if (label.layer == Layer::mpi) {
      comps[id] = comp::comm;
    } else if (label.is_omp_thread()) {
      comps[id] = comp_of_own_work(tags[id]);
    } else if (label.layer == Layer::openmp || label.layer == Layer::process) {
      comps[id] = comp::waiting;
    }
  }
  return comps;
}

TimeSplit split_time(const CallTree& tree, const ProcessTimes& times) {
  const std::vector<std::string_view> comps = comp_of_nodes(tree);
  TimeSplit split;
  for (NodeId id = 1; id < comps.size(); ++id) {
    if (tree.is_aside(id)) continue;
    Totals totals = tree.nodes()[id].totals;
    totals.exclusive = times.main_thread[id];
    split[std::string(comps[id])] += totals;
  }
  add_time_to(split, comp::io, times.io_beside_main_thread);

  const Nanoseconds left = fit_into_wall_time(split, times.wall);
  const Nanoseconds tracing = std::min(times.overhead, left);
  add_time_to(split, comp::tracing, tracing);
  add_time_to(split, comp::unexplained, left - tracing);
  return split;
}

Nanoseconds time_of(const TimeSplit& split, std::string_view comp) {
  const auto row = split.find(comp);
  return row != split.end() ? row->second.exclusive : 0;
}

}  // namespace dft::report
