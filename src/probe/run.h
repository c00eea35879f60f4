// dft-probe run: start a command with everything that a complete trace needs, then judge its traces.
#pragma once

#include <memory>

#include "probe/audit.h"
#include "probe/install.h"
#include "probe/trace_folder.h"
#include "trace/summary.h"

namespace dft::probe {

struct RunOptions {
  LocateOptions locate;  // For `preload`, when the program is not linked.
  Words command;         // May be empty if only the settings are wanted.
  std::string out;
  bool preload = false;
  bool settings_only = false;  // The user will start the command, so settings go into the environment where they can.
};

struct Program {
  std::string path;
  bool linked = false;  // Known to load DFTracer.
};

struct RunPlan {
  std::unique_ptr<TraceFolder> folder;
  Command command;             // With the launcher's flags, and its whole environment.
  Environment settings;        // What was added to our own environment, or changed in it.
  Words obsolete;              // Variables that an earlier --print-env exported, and that this run must not have.
  Environment users_settings;  // Our own environment, with what the command sets for its program.
  std::vector<Program> programs;
  bool launched = false;             // Through an MPI launcher.
  std::optional<std::size_t> ranks;  // How many processes start, if that is known.
  std::string preload;               // The program's LD_PRELOAD, if we set it.
  bool annotated = true;
  Diagnostics diagnostics;  // To show before the run. After an error there is no folder, and nothing to run.

  bool preloaded() const { return !preload.empty(); }
};

// Throws an InputError if the traces' folder cannot be written.
RunPlan plan_run(const RunOptions& options);

struct Run {
  Words command;
  ProcessResult result;
  std::string folder;
  std::vector<trace::Process> processes;
  Diagnostics diagnostics;

  // The command's own status if it failed; else 1 if trace data is missing.
  int exit_status() const;
};

// The command gets our streams and our signals.
Run execute(const RunPlan& plan);

}  // namespace dft::probe
