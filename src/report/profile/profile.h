// Everything that the report keeps of one process, or of many. Trees and files are merged as the
// traces are read, so a process costs only its Rank.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/profile/activity.h"
#include "report/profile/call_tree.h"
#include "report/profile/file_table.h"
#include "report/profile/ledger.h"
#include "report/profile/nesting.h"
#include "report/profile/time_split.h"
#include "trace/summary.h"

namespace dft::report {

// What one annotated function cost one process, without its annotated callees.
struct FunctionTime {
  LabelId function = CallTree::no_function;
  Nanoseconds own = 0;
  Nanoseconds io = 0;  // In POSIX and stdio calls, but for the likes of mkdir and unlink.
};

// The I/O libraries whose functions a process imports, as the guard found them.
struct Interfaces {
  bool mpi_io = false;
  bool fortran_mpi_io = false;
  bool hdf5 = false;
};

// One process's share of a run.
struct Rank {
  static constexpr std::size_t most_functions = 8;

  trace::Process process;
  std::size_t index_in_file = 0;
  std::size_t threads = 0;
  std::size_t input = 0;     // The index of its file in the request.
  std::string executable{};  // The program's path, if the trace gives it away.
  Interfaces uses{};
  TimeSplit by_comp{};
  Nanoseconds in_io_calls = 0;  // Over all threads.
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
  std::uint64_t data_bytes = 0;  // Read or written, without libraries and the system's files.
  Activity activity{};
  std::vector<FunctionTime> costliest{};      // At most `most_functions`, most time first.
  std::vector<LabelId> top_level{};           // The annotated functions that have no caller.
  LabelId outermost = CallTree::no_function;  // The longest of them that was called once.

  Nanoseconds wall_time() const { return process.end - std::min(process.start, process.end); }
};

struct WrappedTag {
  std::uint64_t count = 0;
  std::int64_t recorded = 0;  // An example.
  std::optional<std::int64_t> actual{};
};

struct Profile {
  std::vector<Rank> ranks;
  CallTree tree;
  CallTree unannotated_io;  // Of whole traces only: a cut one has lost its callers.
  FileTable files;
  std::map<LabelId, Team> teams;  // By the function that opened the regions.
  IrregularSpans irregular;
  std::map<std::pair<std::string, std::string>, WrappedTag> wrapped;  // By function and key.

  void merge(Profile other);
};

// One profile for each process in the file. Throws as trace::read_events does.
std::vector<Profile> profile_file(const std::filesystem::path& file,
                                  const trace::ReadOptions& options = {});

}  // namespace dft::report
