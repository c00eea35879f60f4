// The vocabulary of a trace: the numbers and names in DFTracer's records, and those that the guard
// adds. docs/traces.md says what each one means. The guard writes them and src/trace reads them, so
// this header holds constants only.
#pragma once

#include <cstdint>

namespace dft::dftracer {

// A record's "ph", from release 2.1.0.post21 on. Earlier releases write a letter, and no "type".
enum class Phase : std::uint8_t { complete = 1, counter = 2, aggregated = 3, metadata = 4 };

// The letters of those earlier releases.
namespace phase_letter {
inline constexpr const char* complete = "X";
inline constexpr const char* counter = "C";
inline constexpr const char* aggregated = "A";
inline constexpr const char* metadata = "M";
}  // namespace phase_letter

// A record's "type": which layer wrote it.
enum class RecordType : std::uint8_t {
  unknown = 0,
  tracer = 1,
  c_app = 2,
  libc = 3,
  hdf5 = 5,
  python = 6,
  compiler_hook = 8,
  cpp_app = 9,
  mpi = 10,
};

// A record's "cat".
namespace category {
inline constexpr const char* tracer = "dftracer";
inline constexpr const char* posix = "POSIX";
inline constexpr const char* stdio = "STDIO";
inline constexpr const char* mpi = "MPI";
inline constexpr const char* mpi_io = "MPIIO";
inline constexpr const char* hdf5 = "HDF5";
inline constexpr const char* c_app = "C_APP";
inline constexpr const char* cpp_app = "CPP_APP";
inline constexpr const char* fortran_app = "FORTRAN_APP";
// Those of annotations in C, C++ and Fortran. A Python program chooses its own.
inline constexpr const char* compiled[] = {c_app, cpp_app, fortran_app};
inline constexpr const char* openmp = "OPENMP";
}  // namespace category

// The "name" of each record that stands for no function.
namespace record {
// These three give the text in their `name` tag a hash, by which later records refer to it.
inline constexpr const char* host_name = "HH";
inline constexpr const char* file_name = "FH";
inline constexpr const char* string_name = "SH";

// These two state a fact about the process, in their `name` and `value` tags.
inline constexpr const char* metadata = "CM";
inline constexpr const char* process_metadata = "PR";

// The rows of DFTracer's provenance tables, which have tags of their own in place of those two.
inline constexpr const char* provenance[] = {"EH", "ET", "ER"};

inline constexpr const char* start = "start";
inline constexpr const char* end = "end";

// An OpenMP region on the thread that opens it, one thread's share of it, and a wait inside that.
inline constexpr const char* omp_parallel = "omp parallel";
inline constexpr const char* omp_thread = "omp thread";
inline constexpr const char* omp_barrier = "omp barrier";
}  // namespace record

// The members of a record's "args".
namespace tag {
// Of metadata records.
inline constexpr const char* name = "name";
inline constexpr const char* value = "value";

// Of the start and the end record.
inline constexpr const char* program_hash = "exec_hash";
inline constexpr const char* command_hash = "cmd_hash";
inline constexpr const char* working_folder_hash = "cwd";
inline constexpr const char* parent_pid = "ppid";
inline constexpr const char* event_count = "num_events";
inline constexpr const char* ending = "ending";
inline constexpr const char* signal = "signal";

// Of any call.
inline constexpr const char* host_hash = "hhash";
inline constexpr const char* depth = "dft_depth";
inline constexpr const char* nanoseconds = "dft_ns";
inline constexpr const char* overhead = "dft_overhead_ns";

// Of a record that stands for many calls.
inline constexpr const char* call_count = "dft_cnt";
inline constexpr const char* until = "dft_until";

// Of a call on a file.
inline constexpr const char* file_hash = "fhash";
inline constexpr const char* result = "ret";
inline constexpr const char* error = "errno";
inline constexpr const char* open_flags = "flags";
inline constexpr const char* count = "count";
inline constexpr const char* offset = "offset";
inline constexpr const char* element_size = "size";
inline constexpr const char* direction = "direction";
inline constexpr const char* sequential = "dft_seq";

// Of a span.
inline constexpr const char* comp = "comp";
inline constexpr const char* class_name = "class";
inline constexpr const char* source = "source";
inline constexpr const char* unended = "dft_unended";
inline constexpr const char* inherited = "dft_inherited";
inline constexpr const char* region = "dft_region";
inline constexpr const char* thread = "dft_thread";
}  // namespace tag

// The `name` tag of a metadata record.
namespace fact {
inline constexpr const char* time_unit = "time_metric";
inline constexpr const char* rank = "rank";
inline constexpr const char* ranks = "ranks";

// Only the guard writes the rest.
inline constexpr const char* guard = "guard";
inline constexpr const char* run = "run";
inline constexpr const char* job = "job";
inline constexpr const char* executable = "exe";
inline constexpr const char* layers = "layers";
inline constexpr const char* uses = "uses";
inline constexpr const char* unused_core = "unused_core";
inline constexpr const char* late_library = "late_library";
inline constexpr const char* data_dir = "data_dir";
inline constexpr const char* disabled = "disabled";
inline constexpr const char* started = "started";
inline constexpr const char* unseen_prefix = "unseen_";
}  // namespace fact

// The values of fact::time_unit.
namespace time_unit {
inline constexpr const char* nanoseconds = "NS";
inline constexpr const char* microseconds = "US";
inline constexpr const char* milliseconds = "MS";
inline constexpr const char* seconds = "SEC";
}  // namespace time_unit

// The values of tag::ending.
namespace ending {
inline constexpr const char* exit = "exit";
inline constexpr const char* exec = "exec";
inline constexpr const char* signal = "signal";
}  // namespace ending

// The values of tag::direction.
namespace direction {
inline constexpr const char* read = "read";
inline constexpr const char* write = "write";
}  // namespace direction

// The values of fact::uses.
namespace io_library {
inline constexpr const char* mpi_io = "mpiio";
inline constexpr const char* fortran_mpi_io = "fortran_mpiio";
inline constexpr const char* hdf5 = "hdf5";
}  // namespace io_library

// The parts of a trace's file name: STEM-HASH-KIND.pfw.gz, and TRACE.error-ERRNO.
namespace trace_file {
inline constexpr const char* linked_kind = "app";
inline constexpr const char* preloaded_kind = "preload";
inline constexpr const char* forked_kind = "fork";
inline constexpr const char* extension = ".pfw";
inline constexpr const char* gzip_extension = ".gz";
inline constexpr const char* error_extension = ".error-";
}  // namespace trace_file

}  // namespace dft::dftracer
