// Reads the traces that a user asks about, and runs every analysis on them.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "report/analysis/report.h"

namespace dft::report {

struct Request {
  std::vector<std::filesystem::path> traces;

  // The annotations that are written in the source.
  std::optional<std::vector<Annotation>> annotations{};
  // Those that `dft-cc --annotate` would add. Finding them takes longer, so this is called only if
  // the written ones leave spans unexplained.
  std::function<std::vector<Annotation>()> implied_annotations{};

  // The number of the run, where 1 is the oldest. The default is the latest.
  std::optional<std::size_t> run{};
  bool merge_runs = false;
  // How many ranks the job had.
  std::optional<std::size_t> ranks{};
  trace::Progress progress{};
};

// Sets the request's annotations, unless there are no sources. Throws an InputError, and leaves the
// request as it was, if a source is missing or holds no code.
void add_sources(const std::vector<std::string>& sources, Request& request);

// Throws an InputError for a file that is no trace, or a run that does not exist.
Report build_report(const Request& request);

}  // namespace dft::report
