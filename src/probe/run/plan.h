// What dft-probe run does before the command starts: it chooses the folder and the environment. The
// command stays as it was typed.
#pragma once

#include <memory>

#include "probe/locate/locate.h"
#include "probe/run/folder.h"
#include "probe/run/programs.h"

namespace dft::probe {

struct RunOptions {
  LocateOptions locate;  // Which install `preload` uses.
  Words command;         // May be empty if only the settings are wanted.
  std::string out;
  bool preload = false;  // Trace programs that are not linked with DFTracer, too.
  bool no_guard = false;
  bool every_call = false;
  bool settings_only = false;  // The user will start the command.
};

struct RunPlan {
  RunOptions options;
  std::unique_ptr<TraceFolder> folder;  // None after an error: there is then nothing to run.
  std::string id;
  Environment users_environment;  // Ours, without what an earlier run put there.
  Environment environment;        // The command's.
  Environment exports;  // What a shell must set to get from our environment to the command's,
  Words unsets;         // and what it must unset.
  std::vector<Program> programs;
  bool preloaded = false;      // Programs are traced whether or not they are linked.
  bool inside_a_rank = false;  // We are ourselves one of a job's several ranks.
  Diagnostics diagnostics;     // To show before the run.
};

// Throws an InputError if the traces' folder cannot be written, or part of the kit is missing.
RunPlan plan_run(const RunOptions& options);

}  // namespace dft::probe
