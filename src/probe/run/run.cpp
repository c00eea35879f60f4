#include "probe/run/run.h"

#include <algorithm>

#include "dftracer/launchers.h"
#include "probe/run/advice.h"
#include "probe/run/leftovers.h"
#include "trace/discover.h"

namespace dft::probe {
namespace {

Diagnostic not_started(const Run& run) {
  const auto& name = run.command.front();
  const bool here = !contains(name, "/") && find_program("./" + name);
  return {DiagnosticId::command_not_found,
          shell_quote(name) + " " + run.result.describe(),
          {},
          here ? "write " + shell_quote("./" + name) : "check its name, its permissions and PATH"};
}

Diagnostic still_running(const Words& leftovers) {
  return {DiagnosticId::still_running,
          counted(leftovers.size(), "process", "processes") +
              " of the command had not ended when the traces were read",
          first_few(leftovers)};
}

// A command such as sbatch returns before its job starts, unless it was told to wait.
bool only_submitted(const Run& run) {
  const std::string name = file_name(run.command.front());
  const dftracer::Launcher* launcher = dftracer::find_launcher(name);
  const auto is_whole = [](const trace::Process& process) {
    return process.state == trace::State::whole;
  };
  return launcher != nullptr && dftracer::is_listed(launcher->submitters, name) &&
         run.result.ok() && std::none_of(run.processes.begin(), run.processes.end(), is_whole);
}

}  // namespace

Diagnostics Run::diagnostics() const {
  Diagnostics all = findings;
  append(all, verdict);
  return all;
}

int Run::exit_status() const {
  if (!result.ok()) return result.shell_status();
  return has_error(diagnostics()) ? exit_fault : exit_fine;
}

Run execute(const RunPlan& plan, const std::function<void(const Words&)>& announce_wait,
            const TraceReader& read_traces) {
  Command command(plan.options.command);
  command.environment = plan.environment;
  const Leftovers leftovers;
  Run run{command.argv, run_attached(command), plan.folder->path().string()};
  if (run.result.ending == Ending::not_started) {
    run.findings = {not_started(run)};
    return run;
  }
  const Words running = leftovers.wait(announce_wait);
  if (!running.empty()) run.findings.push_back(still_running(running));
  try {
    run.processes = read_traces(trace::find_traces_in(run.folder),
                                [](std::uint64_t) { throw_if_interrupted(); });
  } catch (const InputError& error) {  // The command's own status must not be lost over this.
    run.findings.push_back(error.diagnostic());
    return run;
  }
  // The command may have queued a job, as a script that calls sbatch does, and that job will need
  // the folder.
  if (run.processes.empty() && (run.result.ok() || !running.empty())) plan.folder->keep();
  run.submitted = only_submitted(run);
  if (run.submitted) return run;
  append(run.findings, find_causes(plan, run));
  run.verdict = judge_run(plan, run);
  return run;
}

}  // namespace dft::probe
