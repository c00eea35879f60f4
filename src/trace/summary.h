// What a trace says about each process: who it was, whether its trace is whole, and how much it
// holds.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "trace/reader.h"

namespace dft::trace {

// A trace is whole if it has its end record, and its file ends properly.
enum class State { whole, cut, empty };

std::string_view to_string(State state);

enum class Ending { unknown, exit, exec, signal };

// A way of moving bytes that the C library does not show.
struct UnseenIo {
  std::string way;     // "mmap", "io_uring", "libaio" or "stdio".
  std::string detail;  // The file's path; for "stdio", the reason.
};

struct StartedProgram {
  std::int64_t pid = 0;
  std::string path;
};

struct Process {
  std::filesystem::path file;
  State state = State::empty;
  // If several processes share the file, only the last one has its health.
  FileHealth health{};

  std::optional<std::int64_t> pid{};
  std::optional<std::int64_t> parent_pid{};
  std::optional<std::uint32_t> rank{};
  std::optional<std::uint32_t> ranks{};  // The size of its MPI job.
  std::string host{};
  std::string program{};
  std::string command{};
  bool preloaded = false;
  bool forked = false;
  bool tags_off = false;  // DFTracer was told to write no "args".

  // Without the guard: the pids that it forked, but for children that write into its own file.
  std::vector<std::int64_t> children{};
  // How often it forked under a release that names a child's file like any other.
  std::uint64_t unmarked_children = 0;

  // Only the guard records these. docs/traces.md describes them.
  bool guarded = false;
  std::string run{};
  std::string job{};
  std::string layers{};                 // What DFTracer itself recorded, such as "mpi,hdf5".
  std::string data_dir{};               // Empty unless it limits which files are recorded.
  std::vector<std::string> disabled{};  // The variables that turned I/O events off.
  std::vector<UnseenIo> unseen{};
  std::vector<StartedProgram> started{};
  // If a core that records MPI or HDF5 was not loaded: its layers, and the path of one of its
  // libraries that the process loaded only after its start.
  std::string unused_core{};
  std::string late_library{};
  Ending ending = Ending::unknown;
  int signal = 0;            // The one that ended it.
  int write_error = 0;       // The errno that ended the tracing.
  Nanoseconds overhead = 0;  // The guard's own time, over all threads.

  // Both are 0 if it holds no timed record.
  Nanoseconds start = 0;
  Nanoseconds end = 0;

  // These count calls, so a folded or aggregated record counts as many, and DFTracer's own as none.
  std::uint64_t events = 0;
  std::uint64_t application_events = 0;
  std::uint64_t io_events = 0;
  std::uint64_t aggregated_events = 0;
  std::uint64_t lost_events = 0;  // Those that its end record counts but the file lacks.
  std::map<std::string, std::uint64_t, std::less<>> events_by_category{};
  // Use this to ask what was recorded: the categories of MPI and HDF5 differ between releases.
  std::set<Layer> layers_called{};

  // "rank 3", else "host:pid", else the file's name.
  std::string label() const;

  // Whether it called an annotated function in C, C++ or Fortran, whose source the kit can read.
  bool has_compiled_spans() const;
};

// Sees each event, with the index that its process has in the result.
using EventObserver = std::function<void(std::size_t process, const Event&)>;

// The processes in one file: at least one, and more only where traces were merged. An error marker
// stands for the trace that it is named after, which need not exist. Throws as read_events does.
std::vector<Process> summarize_file(const std::filesystem::path& file,
                                    const ReadOptions& options = {},
                                    const EventObserver& observe = {});

// How many threads each file may use while so many files are read at once.
std::size_t threads_for_each(std::size_t files);

// Reads the files in parallel. The result is in their order.
std::vector<Process> summarize(const std::vector<std::filesystem::path>& files,
                               const Progress& progress = {});

}  // namespace dft::trace
