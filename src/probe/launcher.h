// MPI launchers: how many ranks a command starts, and how to get settings to them.
#pragma once

#include <cstdint>
#include <optional>

#include "probe/words.h"
#include "support/process.h"

namespace dft::probe {

enum class LauncherKind : std::uint8_t { none, open_mpi, hydra, slurm, flux, other };

struct Launcher {
  LauncherKind kind = LauncherKind::none;
  std::size_t options = 0;  // The index of the first word after its name.
};

// The launcher may follow a wrapper, as in `time mpirun`. What a name such as mpirun stands for is read from the disk.
Launcher find_launcher(const Words& argv);

struct Span {
  std::size_t begin;
  std::size_t end;
};

// The options and the command of each program: `mpirun -n 1 A : -n 2 B` has two.
std::vector<Span> spans_of(const Words& argv, const Launcher& launcher);

// The word at which the ranks' own command most likely starts; span.end if none looks like one.
std::size_t command_start(const Words& argv, const Launcher& launcher, Span span);

// As find_program, but launchers search the working directory too.
std::optional<std::string> launched_program(const std::string& word, const Launcher& launcher);

// Nothing unless the launcher's options state the number of copies of each program.
std::optional<std::size_t> rank_count(const Words& argv, const Launcher& launcher);

struct Delivery {
  Environment everywhere;  // May be set for the launcher too.
  Environment ranks_only;  // Would make DFTracer trace the launcher itself.
};

// The command that gives the settings to every rank, on any node. Without a launcher, both kinds are simply set.
Command deliver(Words argv, const Launcher& launcher, const Delivery& delivery, Environment environment);

// Puts `env NAME=VALUE...` before the program at `index`.
void set_for_program(Words& argv, std::size_t index, const Environment& settings);

}  // namespace dft::probe
