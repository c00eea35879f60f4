// Which functions run so often that spans in them would swamp a trace.
#pragma once

#include <vector>

#include "annotate/model/graph.h"

namespace dft::annotate {

// Code that seldom transfers data and is called in a loop or by itself, and all that it calls in turn.
std::vector<bool> hot_nodes(const CallGraph& graph);

}  // namespace dft::annotate
