// Examines the programs that a command names, before it starts. Which of them the command will
// really run is never known, so the findings are only advice.
#pragma once

#include <optional>

#include "probe/binary/calls.h"

namespace dft::probe {

struct Program {
  std::string path;
  // Only the first word is sure to run.
  bool is_first_word = false;
  // Nothing for a script, and for a static or foreign program.
  std::optional<LoadMap> map;

  bool linked() const { return map && map->core() != nullptr; }
};

// The first few words that name an executable file, other than launchers.
std::vector<Program> find_programs(const Words& command, const Environment& environment);

// What can be seen to be wrong before the command runs. The only error is a first word whose FINI
// would call its own finalize().
Diagnostics judge_command(const Words& command, const std::vector<Program>& programs);

}  // namespace dft::probe
