// DFTracer's header and the helpers bring standard headers into a file that may never have seen them.
#pragma once

#include <string>
#include <vector>

#include "annotate/model/source.h"

namespace dft::annotate {

// The preamble, within directives that set aside whatever of the program's would break those headers, if there is
// anything. `closure` is include_closure() of its file.
std::string shielded(const std::string& preamble, const std::vector<const SourceFile*>& closure);

}  // namespace dft::annotate
