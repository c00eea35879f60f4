// Folded stacks, as flamegraph.pl, speedscope and inferno read them.
#pragma once

#include <string>

#include "report/profile/call_tree.h"

namespace dft::report {

// "main;save;write 120": exclusive microseconds. Stacks end at deepest_flame, whose frame takes the
// time below it.
std::string folded_text(const CallTree& tree);

}  // namespace dft::report
