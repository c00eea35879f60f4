// Estimates how much work a call of a function does, to tell the functions that can hold a
// program's time from those that a span would only slow down.
//
// The estimate counts statements, each multiplied by the rounds of the loops around it. It leaves
// out conditions, and whatever a function outside the project does.
#pragma once

#include <vector>

#include "annotate/analysis/project.h"

namespace dft::annotate {

// A span costs as much as a few dozen statements, so from this many on it adds a few percent at
// most.
constexpr double long_call_statements = 500;
// A loop over data of unknown size, such as `for (i = 0; i < n; ++i)`.
constexpr double rounds_of_counting_loop = 1000;
// A loop that searches or retries, such as `while (*p != ' ')`.
constexpr double rounds_of_other_loop = 10;

constexpr std::size_t most_trivial_statements = 4;

struct FunctionSize {
  std::size_t statements = 0;  // not counting blocks, labels and annotations
  bool has_loop = false;

  bool is_trivial() const { return statements <= most_trivial_statements && !has_loop; }
};

// The size of the function's text.
FunctionSize size_of_function(const Function& function);

class Workload {
 public:
  explicit Workload(const Project& project);

  // Whether it runs `long_call_statements` or more, or usually calls a function that does, or that
  // transfers data.
  bool is_long(const Function& function) const { return is_long_[function.node]; }
  // Whether it is not long, and is called in a loop, by itself, or by another such function.
  bool is_brief_and_repeated(const Function& function) const { return is_repeated_[function.node]; }

 private:
  std::vector<bool> is_long_;
  std::vector<bool> is_repeated_;
};

}  // namespace dft::annotate
