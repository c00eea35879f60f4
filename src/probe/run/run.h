// dft-probe run: starts a command with everything that a complete trace needs, and then judges its
// traces. The verdict is that of dft-report, sharpened by what we know of the command and its
// environment.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "probe/run/plan.h"
#include "trace/summary.h"

namespace dft::probe {

struct RunResult {
  // How the command ended.
  ProcessResult command;
  std::string folder;
  // The command only queued a job, so there is nothing to judge yet.
  bool submitted = false;
  std::vector<trace::Process> processes{};
  // What only we can know, from the command and its environment.
  Diagnostics findings{};
  // What the traces show, which dft-report would also say.
  Diagnostics verdict{};
  // Its content is dropped where traces are lost, since our verdict knows more of the cause.
  RunReport report{};
  // The stage run if the command failed, and the stage trace if it started.
  std::vector<StageResult> stages{};
  // The dft-report command for the user to type. Empty if there is nothing to show.
  std::string next_step{};

  Diagnostics diagnostics() const;
  // The command's own status if it failed, and else what dft-report's would be.
  int exit_status() const;
};

// The command gets our streams and our signals. `announce_wait` is told of processes that outlive
// it. The plan must have a folder.
RunResult execute(const RunPlan& plan, const std::function<void(const Words&)>& announce_wait);

}  // namespace dft::probe
