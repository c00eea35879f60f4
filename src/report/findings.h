// Patterns that cost a run time, each with the function that is behind it and one thing to try.
//
// A finding's cost is wall time: what the slowest process spent in those calls, or what one rank
// spent beyond its peers. It is the most that a fix can save. A pattern that costs little is no
// finding. Only data files are looked at.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/profile/call_tree.h"
#include "support/diagnostic.h"

namespace dft::report {

struct Finding {
  std::string_view name;  // Stable and kebab-case, like a diagnostic's.
  Nanoseconds cost = 0;
  std::string message;
  std::string_view help;
  LabelId function = CallTree::no_function;
  std::string path{};            // The file or group of files, if it is about one.
  std::optional<Place> place{};  // The function's, if the source was given.
};

struct Report;

// The costliest few, most first.
std::vector<Finding> find_patterns(const Report& report);

}  // namespace dft::report
