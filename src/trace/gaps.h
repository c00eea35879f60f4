// The I/O that even whole traces do not count: what the guard could not see, what programs and
// children without a trace did, and what the user's settings left out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/diagnostic.h"
#include "trace/summary.h"

namespace dft::trace {

// Whether a setting kept some of the process's I/O out of its trace.
bool is_filtered(const Process& process);

// A warning for each kind of gap that the guard recorded, with its files, programs or settings.
std::vector<Diagnostic> find_gaps(const std::vector<Process>& processes);

// A warning if, without the guard, a process forked children that left no events.
std::optional<Diagnostic> untraced_children(const std::vector<Process>& processes);

// The note that DFTracer recorded no MPI or HDF5 calls because the process loaded this library only
// after its start.
Diagnostic library_loaded_late(const std::string& path);

// Whether the run may have moved more bytes than its traces count, even if they are all whole:
// there is a gap, or a trace was made without the guard. Such a run is never called plainly
// complete.
bool bytes_are_lower_bound(const std::vector<Process>& processes);

}  // namespace dft::trace
