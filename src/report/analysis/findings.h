// Finds the patterns that cost a run time, each with the function behind it and one thing to try.
//
// A finding's cost is wall time: what the slowest process spent in those calls, or what one rank
// spent beyond the others. That is the most that a fix can save. A pattern that costs little is
// usually no finding, and only data files are looked at. docs/report.md lists the thresholds.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/analysis/file_groups.h"
#include "report/profile/profile.h"
#include "support/diagnostic.h"

namespace dft::report {

struct Finding {
  std::string_view name;  // It never changes, like a diagnostic's.
  Nanoseconds cost = 0;
  std::string message;
  std::string_view help;
  LabelId function = CallTree::no_function;
  std::string path{};            // The file or group of files, if it is about one.
  std::optional<Place> place{};  // The function's. The caller adds it, if it has the source.
};

// The few that cost the most, with the costliest first.
std::vector<Finding> find_patterns(const Profile& profile, const std::vector<FileGroup>& groups,
                                   Nanoseconds run_time);

}  // namespace dft::report
