// What a run's traces say about each other: which ranks, programs and forked children are missing.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "support/diagnostic.h"
#include "trace/summary.h"

namespace dft::trace {

// A file of no bytes does not say whose it is. Marks it as a forked child's, or gives it its rank,
// where the other traces leave no doubt. `expected` is the least number of ranks.
void identify_empty_files(std::vector<Process>& processes, std::optional<std::size_t> expected);

// "ranks not seen: 1, 4-7", for each job of which a rank is known to be missing.
std::vector<std::string> unseen_ranks(const std::vector<Process>& processes,
                                      std::optional<std::size_t> expected);

std::optional<Diagnostic> missing_ranks(const std::vector<Process>& processes,
                                        std::optional<std::size_t> expected);

// Where a launcher does not name its jobs, a rank of one can stand in for that of another. Their
// counts then differ.
std::optional<Diagnostic> uneven_ranks(const std::vector<Process>& processes);

// The paths of programs that a preloaded process started, and that left no trace.
std::vector<std::string> untraced_programs(const std::vector<Process>& processes);

std::optional<Diagnostic> untraced_children(const std::vector<Process>& processes);

}  // namespace dft::trace
