// Books each of a process's records, once its caller is known: to the call tree, its file, the
// process's activity and its OpenMP team.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "report/profile/activity.h"
#include "report/profile/call_tree.h"
#include "report/profile/file_table.h"
#include "report/profile/span_log.h"

namespace dft::report {

// The OpenMP regions that one function opened. A thread works while it is in the region and not in
// a barrier.
struct Team {
  std::uint64_t threads = 0;  // The most in one process. The times are summed over processes.
  Nanoseconds duration = 0;
  Nanoseconds mean_work = 0;  // Of a thread.
  Nanoseconds most_work = 0;

  double imbalance() const {
    return static_cast<double>(most_work) / static_cast<double>(mean_work);
  }
  Team& operator+=(const Team& other);
};

class Ledger {
 public:
  Ledger(CallTree& tree, FileTable& files, const TimeGrid& grid);

  // The calls between these two are one thread's. One thread of the process is its main thread.
  void begin_thread(bool is_main);
  void end_thread();

  // Books the span's time, calls and bytes under `caller`, and returns its node. A worker's share
  // of an OpenMP region has its caller on another thread.
  NodeId add(const Span& span, NodeId caller, bool caller_on_same_thread = true);

  // Books the calls and bytes of a span whose time cannot be placed, in a top-level group with this
  // title.
  void add_aside(const Span& span, std::string_view title);

  // Puts the span's bytes on the timeline, which needs no caller.
  void plot(const Span& span);

  // Works out the tree's inclusive and exclusive times. Call it once, before the queries below.
  void close();

  // By node: the exclusive time of the main thread alone.
  std::vector<Nanoseconds> main_thread_times() const;

  // The wall time in which another thread was inside an I/O call, and the main thread was not.
  Nanoseconds io_beside_main_thread() const;

  // How many threads were inside an I/O call, on average, while any was. It is at least 1.
  double io_concurrency() const;

  Activity activity() const;
  std::map<LabelId, Team> teams() const;

 private:
  struct Account {
    LabelId function =
        CallTree::no_function;  // The innermost annotated one, at or above this node.
    bool in_io_call = false;
    // Durations less those of callees. Folded records make these right only in total, so they can
    // dip below zero.
    double own_time = 0;
    double main_thread_time = 0;
  };

  struct Regions {
    Nanoseconds duration = 0;
    std::map<std::uint64_t, double> work_by_thread;
  };

  // The MPI-IO or HDF5 call whose callees are being booked.
  struct LibraryCall {
    struct Part {
      FileId file;
      Cost* use;
      Nanoseconds time;
    };
    Nanoseconds duration = 0;
    std::vector<Part> parts;  // Its calls on files.
  };

  NodeId node_of(LabelId label, NodeId caller);
  void add_time(NodeId node, double time);
  void add_to_file(const Span& span, LabelId function);
  void follow_library_call(const Span& span, NodeId caller);
  void settle_library_call();
  void add_to_team(const Span& span, LabelId function);

  CallTree& tree_;
  FileTable& files_;
  std::vector<Account> accounts_;  // By node.
  std::map<LabelId, Regions> regions_;
  bool on_main_thread_ = false;
  LibraryCall library_call_;
  std::unordered_map<FileId, Nanoseconds> thread_time_by_file_;

  TimeGrid grid_;
  std::vector<double> bytes_read_;  // These five are by cell.
  std::vector<double> bytes_written_;
  std::vector<double> io_time_;
  std::vector<double> thread_io_time_;
  std::vector<double> share_without_io_;
  double main_thread_io_time_ = 0;
  double most_thread_io_time_ = 0;
};

}  // namespace dft::report
