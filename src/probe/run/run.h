// dft-probe run: start a command with everything that a complete trace needs, then judge its
// traces.
#pragma once

#include <functional>

#include "probe/run/plan.h"
#include "trace/summary.h"

namespace dft::probe {

struct Run {
  Words command;
  ProcessResult result;
  std::string folder;
  bool submitted = false;  // The command only queued a job, so there is nothing to judge yet.
  std::vector<trace::Process> processes{};
  Diagnostics findings{};  // What only we can know, from the command and its environment.
  Diagnostics verdict{};   // What the traces show, which dft-report would also say.

  Diagnostics diagnostics() const;
  // The command's own status if it failed; else 1 if trace data is missing.
  int exit_status() const;
};

// Reads the run's trace files. A caller that wants more than their summaries gets it in the same
// pass.
using TraceReader = std::function<std::vector<trace::Process>(
    const std::vector<std::filesystem::path>&, const trace::Progress&)>;

// The command gets our streams and our signals. `announce_wait` is told of processes that outlive
// it.
Run execute(const RunPlan& plan, const std::function<void(const Words&)>& announce_wait,
            const TraceReader& read_traces = trace::summarize);

}  // namespace dft::probe
