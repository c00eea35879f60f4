// How much a function does, judged by its size.
#pragma once

#include "annotate/model/source.h"

namespace dft::annotate {

struct Bulk {
  std::size_t statements = 0;  // not counting blocks, labels and annotations
  bool has_loop = false;

  // An event costs about 2 microseconds, which so little code cannot be worth.
  bool is_trivial() const { return statements < 5 && !has_loop; }
};

Bulk bulk_of(const Function& function);

}  // namespace dft::annotate
