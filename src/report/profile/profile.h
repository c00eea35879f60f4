// A profile is all that the report keeps of the traces of one process, or of many.
//
// Call trees and files are merged while the traces are read. What stays of each process is only its
// ProcessProfile, so memory grows slowly with the number of ranks.
#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "report/profile/accumulator.h"
#include "report/profile/activity.h"
#include "report/profile/call_tree.h"
#include "report/profile/file_table.h"
#include "report/profile/nesting.h"
#include "report/profile/time_split.h"
#include "trace/summary.h"

namespace dft::report {

// What one annotated function cost one process, without its annotated callees.
struct FunctionTime {
  LabelId function = CallTree::no_function;
  Nanoseconds own = 0;
  Nanoseconds io = 0;  // In POSIX and stdio calls, but for the likes of mkdir and unlink.

  Nanoseconds total() const { return own + io; }
};

// The I/O libraries through which a process opened a file, as the guard saw them.
struct IoLibraries {
  bool mpi_io = false;
  bool fortran_mpi_io = false;
  bool hdf5 = false;
};

// Where a process was read from: the index of its file among those given, and its index in that
// file. The second is 0 unless traces were merged into one file.
using ProcessKey = std::pair<std::size_t, std::size_t>;

struct ProcessProfile {
  static constexpr std::size_t most_functions = 8;

  trace::Process summary;
  std::size_t index_of_file = 0;
  std::size_t index_in_file = 0;
  std::size_t threads = 0;
  std::string executable{};  // The program's path, if the trace gives it.
  IoLibraries uses{};

  TimeSplit by_comp{};
  Nanoseconds in_io_calls = 0;  // Over all threads.
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
  std::uint64_t data_bytes = 0;  // Read or written, without libraries and the system's files.
  Activity activity{};

  // At most `most_functions`, with the most time first.
  std::vector<FunctionTime> costliest{};
  FunctionTime in_all_functions{};
  // The annotated functions that have no caller, and the longest of them that was called once.
  std::vector<LabelId> top_level{};
  LabelId outermost = CallTree::no_function;

  ProcessKey key() const { return {index_of_file, index_in_file}; }
  Nanoseconds wall_time() const { return summary.end - std::min(summary.start, summary.end); }

  // Whether the function's MPI calls, if it makes any, are in the trace. Fortran's can bypass
  // DFTracer while those of a C library in the same program do not.
  bool records_mpi_calls_of(const Label& function) const {
    return summary.layers_called.count(Layer::mpi) != 0 && !function.is_fortran();
  }

  // Whether it used the library, although the trace has none of the library's calls.
  bool uses_unrecorded_hdf5() const {
    return uses.hdf5 && summary.layers_called.count(Layer::hdf5) == 0;
  }
  bool uses_unrecorded_mpi_io() const {
    return (uses.mpi_io || uses.fortran_mpi_io) && summary.layers_called.count(Layer::mpi_io) == 0;
  }
};

// How often one tag of one function overflowed, with an example.
struct Overflows {
  std::uint64_t count = 0;
  std::int64_t recorded = 0;
  std::optional<std::int64_t> actual{};
};

struct Profile {
  std::vector<ProcessProfile> processes;
  CallTree tree;
  CallTree unannotated_io;  // Of whole traces only, since a cut one has lost its callers.
  FileTable files;
  std::map<LabelId, Team> teams;  // By the function that opened the regions.
  IrregularSpans irregular;
  std::map<std::pair<std::string, std::string>, Overflows> overflows;  // By function and key.

  void merge(Profile other);

  // Empty for CallTree::no_function.
  std::string function_name(LabelId function) const;
};

// Reads the files in parallel. The processes are in the order of their keys. Throws as
// trace::read_events does.
Profile read_profile(const std::vector<std::filesystem::path>& files,
                     const trace::Progress& progress = {});

// The same for only some processes. A file that has none of them is not read.
Profile read_profile(const std::vector<std::filesystem::path>& files,
                     const std::set<ProcessKey>& wanted, const trace::Progress& progress);

}  // namespace dft::report
