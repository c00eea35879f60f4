// What the trace tells of the functions that do a program's I/O: which of them are slow outside
// their I/O calls, and which interface they use.
//
// A function that computes and then writes looks just like one that is slow to format its output.
// So a function is called slow at I/O only if its name says that I/O is its job.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "report/analysis/file_groups.h"
#include "report/profile/profile.h"

namespace dft::report {

// What a program calls to move its data, which decides what it can change.
enum class IoInterface {
  posix,
  stdio,
  fortran,
  python,
  mpi_io,
  hdf5,
  mpi_io_or_hdf5,  // The program used both, and the trace has the calls of neither.
};

// A function that reads or writes data files, and spends far more time beside those calls.
struct SlowIoFunction {
  LabelId function = CallTree::no_function;
  // In the slowest process. If it may hold waiting, in the quickest of those that move the data.
  Nanoseconds own_time = 0;
  bool may_wait = false;    // It ran in an MPI job, and its MPI calls are not in the trace.
  std::uint64_t bytes = 0;  // Over all processes.
  // The library that it works through, if that library's calls are not in the trace.
  std::optional<IoInterface> unrecorded_library{};
};

std::vector<SlowIoFunction> find_slow_io_functions(const Profile& profile,
                                                   const std::vector<FileGroup>& groups,
                                                   Nanoseconds run_time);

// The interface behind most of the function's reads or writes, as `bytes` says. Where a library's
// calls are not in the trace, it goes by which libraries the program used.
IoInterface interface_of(const Profile& profile, LabelId function, std::uint64_t Totals::*bytes);

}  // namespace dft::report
