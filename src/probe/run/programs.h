// The programs that a command names. Which of them it will run is never known, so they serve only
// for advice.
#pragma once

#include <optional>

#include "probe/binary/calls.h"

namespace dft::probe {

struct Program {
  std::string path;
  bool is_first_word = false;  // Only this one is sure to run.
  std::optional<LoadMap> map;  // Nothing for a script, or a static or foreign program.

  bool linked() const { return map && map->core() != nullptr; }
};

// The first few words that name an executable file, other than launchers.
std::vector<Program> find_programs(const Words& command, const Environment& environment);

// What can be seen to be wrong before the command runs. The only error is a first word whose FINI
// would call its own finalize().
Diagnostics judge_command(const Words& command, const std::vector<Program>& programs);

}  // namespace dft::probe
