// Adds each call of a process, once its caller is known, to all that it counts for: its node in the
// call tree, its file, the process's activity and its OpenMP team.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "report/profile/activity.h"
#include "report/profile/call_log.h"
#include "report/profile/call_tree.h"
#include "report/profile/file_table.h"

namespace dft::report {

// The OpenMP regions that one function opened. A thread works while it is in the region and not in
// a barrier. The times are summed over the processes.
struct Team {
  std::uint64_t threads = 0;  // The most in one process.
  Nanoseconds duration = 0;
  Nanoseconds mean_work = 0;  // Of one thread.
  Nanoseconds most_work = 0;

  double imbalance() const {
    return static_cast<double>(most_work) / static_cast<double>(mean_work);
  }
  Team& operator+=(const Team& other);
};

// Each call must be added before its callees, and those right after it.
class Accumulator {
 public:
  Accumulator(CallTree& tree, FileTable& files, ActivityRecorder& activity);

  // The calls between these two are one thread's. One thread of the process is its main thread.
  void begin_thread(bool is_main);
  void end_thread();

  // Adds the call's time, count and bytes under `caller`, and returns its node.
  NodeId add(const CallRecord& call, NodeId caller);

  // The same for a call that has no caller on its own thread, and so takes no time from `parent`.
  // That is the root, or the OpenMP region that the thread works for.
  NodeId add_outermost(const CallRecord& call, NodeId parent);

  // Adds a call whose time cannot be placed to the tree's aside with this title.
  void add_aside(const CallRecord& call, std::string_view title);

  // Adds the call's bytes to the activity. This needs no caller, and so is a step of its own.
  void add_to_activity(const CallRecord& call);

  // Works out the tree's inclusive and exclusive times. Call it once, after the last call.
  void finish();

  // By node: the exclusive time of the main thread alone.
  std::vector<Nanoseconds> main_thread_times() const;

  // By the function that opened the regions.
  std::map<LabelId, Team> teams() const;

 private:
  struct NodeState {
    // The innermost annotated function at or above the node.
    LabelId function = CallTree::no_function;
    bool in_io_call = false;
    // The durations of its calls, less those of their callees. With folded records that is right
    // only in total, so on the way it can dip below zero.
    double own_time = 0;
    double main_thread_time = 0;
  };

  struct Regions {
    Nanoseconds duration = 0;
    std::map<std::uint64_t, double> work_by_thread;
  };

  // The MPI-IO or HDF5 call whose callees are being added.
  struct LibraryCall {
    struct FileCall {
      FileId file;
      Cost* cost;
      Nanoseconds time;
    };
    Nanoseconds duration = 0;  // 0 if there is no such call.
    std::vector<FileCall> file_calls;
  };

  NodeId node_for(LabelId label, NodeId caller);
  void add_own_time(NodeId node, double time);
  void add_to_file(const CallRecord& call, LabelId function);
  void track_library_call(const CallRecord& call, NodeId caller);
  void end_library_call();
  void add_to_team(const CallRecord& call, LabelId function);

  CallTree& tree_;
  FileTable& files_;
  ActivityRecorder& activity_;
  std::vector<NodeState> states_;  // By node.
  std::map<LabelId, Regions> regions_;

  // These are about the current thread.
  bool on_main_thread_ = false;
  LibraryCall library_call_;
  std::unordered_map<FileId, Nanoseconds> time_by_file_;
};

}  // namespace dft::report
