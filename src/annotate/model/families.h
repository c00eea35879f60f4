// Which files can belong to one program, so that a call through a pointer does not reach into an
// unrelated one.
#pragma once

#include <vector>

#include "annotate/model/calls.h"

namespace dft::annotate {

// Sets each file's `family`: files share one if they are linked by includes, or by calls with only
// one possible callee. `calls` has an entry for each function, by its node.
void assign_families(Files& files, const std::vector<Calls>& calls);

}  // namespace dft::annotate
