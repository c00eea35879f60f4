// Explains why a program would not start. The loader only says that a library is missing, so it is
// asked again with LD_DEBUG, which shows where it looked and which files it passed over.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "probe/binary/loader.h"

namespace dft::probe {

// Gives the root cause alone. A missing library also leaves symbols undefined, for example, and
// those are not reported.
Diagnostics explain_unresolved(const LoadMap& map);

struct SearchStep {
  // "LD_LIBRARY_PATH", "RUNPATH from file X", "system search path" or "cache".
  std::string source;
  Words folders;
};

// The loader's search for one library. If it found the library, the last step found it.
struct Search {
  std::string name;
  std::vector<SearchStep> steps;
  Words tried;
};

// Reads the output of LD_DEBUG=libs.
std::vector<Search> parse_searches(std::string_view debug_output);

}  // namespace dft::probe
