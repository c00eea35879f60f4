// What the functions of libc, MPI and the I/O libraries do. They are known by name or by prefix,
// from fixed lists. A function on no list is taken to do none of these things.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "support/text.h"

namespace dft::annotate {

using Traits = std::uint32_t;
enum Trait : Traits {
  does_io = 1U << 0,
  does_remote_io = 1U << 1,  // MPI-IO, S3, HDFS, RADOS, DFS, CephFS
  communicates = 1U << 2,
  moves_memory = 1U << 3,
  exits = 1U << 4,           // and runs atexit handlers
  exits_abruptly = 1U << 5,  // without them
  does_not_return = 1U << 6,
  jumps_out = 1U << 7,  // longjmp
  forks = 1U << 8,
  shares_stack = 1U << 9,  // vfork, setjmp
  starts_mpi = 1U << 10,
  stops_mpi = 1U << 11,
  starts_tracer = 1U << 12,
  stops_tracer = 1U << 13,
  takes_path = 1U << 14,  // reads a terminated string from each string argument
  registers_signal_handler = 1U << 15,
  registers_exit_handler = 1U << 16,
  waits = 1U << 17,
  detaches_thread = 1U << 18,
  is_used_by_tracer = 1U << 19,  // a definition of it would be entered from within DFTracer
};
constexpr Traits any_io = does_io | does_remote_io;

// Functions known by their whole name. A name can come several times, and has all of those traits.
std::vector<std::pair<std::string_view, Traits>> library_functions();
// Functions that are known by a prefix, such as MPI_File_ and H5.
Traits traits_by_prefix(std::string_view name);
// Names that the standard library's types share, such as size and find.
bool is_container_method(std::string_view name);
// gpfs_, beegfs_, lustre_, hdfs_, ceph_ and daos_.
bool has_vendor_prefix(std::string_view name);

}  // namespace dft::annotate
