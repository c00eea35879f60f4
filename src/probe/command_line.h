// What the words of a user's command mean: which programs it starts, and which settings it makes itself.
#pragma once

#include <optional>

#include "probe/launcher.h"
#include "probe/loader.h"

namespace dft::probe {

// One program of the command; `mpirun A : B` has two.
struct Part {
  std::size_t start = 0;       // The word that the launcher runs.
  std::size_t program = 0;     // The word that is run once wrappers such as env or numactl have done their work.
  std::string path;            // Of the program or, if that is a tool such as valgrind, of the linked program after it.
  std::optional<LoadMap> map;  // Nothing for a script.

  bool linked() const { return map && map->core() != nullptr; }
};

std::vector<Part> find_parts(const Words& argv, const Launcher& launcher, const Environment& environment);

// A DFTRACER_ variable or LD_PRELOAD that is set before the program, as by `env`, `-x`, `-genv` or `--env=`.
struct Assignment {
  std::string name;
  std::string value;
  std::size_t index = 0;
  std::string before_value;  // The start of argv[index], for a new value to follow.
};

std::vector<Assignment> find_assignments(const Words& argv, const std::vector<Part>& parts,
                                         const Environment& environment);

}  // namespace dft::probe
