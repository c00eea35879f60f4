// What dft-probe run does before the command starts: it chooses the traces' folder and the
// command's environment. The command itself stays as it was typed.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "probe/locate/locate.h"
#include "probe/run/folder.h"
#include "probe/run/programs.h"
#include "probe/run/reporting.h"

namespace dft::probe {

struct RunOptions {
  // Which install `preload` uses.
  LocateOptions locate;
  // It may be empty if only the settings are wanted.
  Words command;
  std::string out;
  ReportOptions report;
  // Trace programs that are not linked with DFTracer, too.
  bool preload = false;
  bool no_guard = false;
  bool every_call = false;
  // The user will start the command.
  bool settings_only = false;
  // The command's output goes to standard error, so that ours can be one JSON document.
  bool output_to_stderr = false;
};

struct RunPlan {
  RunOptions options;
  // Null after an error, and there is then nothing to run.
  std::unique_ptr<TraceFolder> folder;
  std::string id;
  // Our own environment, without what an earlier run put there.
  Environment users_environment;
  // The command's environment.
  Environment environment;
  // What a shell must set and unset to get from our environment to the command's.
  Environment exports;
  Words unsets;
  std::vector<Program> programs;
  // Programs are traced whether or not they are linked.
  bool preloaded = false;
  // The MPI library of the core that the guard may load into those programs. Empty if there is
  // none.
  std::string cores_mpi;
  // We are ourselves one of a job's several ranks.
  bool inside_a_rank = false;
  // What the user should know before the run.
  Diagnostics diagnostics;
};

// Throws an InputError if the traces or the report cannot be written, or part of the kit is
// missing.
RunPlan plan_run(const RunOptions& options);

}  // namespace dft::probe
