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

struct RunPlan {
  std::unique_ptr<TraceFolder> folder;
  Command command;                   // With the launcher's flags, and its whole environment.
  Environment settings;              // What was added to our own environment, or changed in it.
  std::optional<std::size_t> ranks;  // How many copies of the program start, if that is known.
  bool preloaded = false;
  std::string preload;  // The value of LD_PRELOAD for the program, if `preloaded`.
  bool annotated = true;
  std::string program;      // The word of the command that is most likely the traced program.
  std::string linked_core;  // Empty unless that program is known to load DFTracer.
  Diagnostics diagnostics;  // To show before the run. After an error there is no folder, and nothing to run.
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
