// Where the loader looked for each library, from its own debugging output.
#pragma once

#include <string>
#include <vector>

#include "probe/binary/loader.h"

namespace dft::probe {

struct SearchStep {
  std::string source;  // "LD_LIBRARY_PATH", "RUNPATH from file X", "system search path" or "cache".
  Words folders;
};

struct Search {
  std::string name;
  std::vector<SearchStep> steps;  // If the library was found, the last step found it.
  Words tried;
};

// Asks the loader the same question again, with LD_DEBUG.
std::vector<Search> trace_searches(const LoadMap& map);
std::vector<Search> parse_searches(std::string_view debug_output);

}  // namespace dft::probe
