// Which ranks of a run left no trace.
//
// The traces are grouped into jobs, one for each start of a launcher. A job's size is the largest
// that any of its traces states or implies. A rank counts as seen if one trace has it, so the loss
// of one among a rank's several processes does not show here.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "support/diagnostic.h"
#include "trace/summary.h"

namespace dft::trace {

// In all of these, `expected` is the least number of ranks, if it is known from elsewhere.

// An empty file does not say whose it is. This marks it as a forked child's, or gives it its rank,
// where the other traces leave no doubt.
void identify_empty_files(std::vector<Process>& processes, std::optional<std::size_t> expected);

// A line such as "ranks not seen: 1, 4-7" for each job that lacks a rank.
std::vector<std::string> unseen_ranks(const std::vector<Process>& processes,
                                      std::optional<std::size_t> expected);

// An error if more ranks are unseen than there are traces of unknown rank.
std::optional<Diagnostic> missing_ranks(const std::vector<Process>& processes,
                                        std::optional<std::size_t> expected);

// If a launcher does not name its jobs, a rank of one job can hide the loss of that rank in
// another. This warns if some ranks have fewer traces than others, which is the only sign of that.
std::optional<Diagnostic> uneven_ranks(const std::vector<Process>& processes);

}  // namespace dft::trace
