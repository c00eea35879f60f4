#include "probe/run.h"

#include <algorithm>

#include "probe/run_verdict.h"
#include "support/text.h"

namespace dft::probe {
namespace {

// Programs that a preloaded one starts are traced too, and the shell of system() leaves a file of no bytes when it
// execs. Where only linked programs were to be traced, and all are whole, such files must not pass for lost ranks.
std::optional<Diagnostic> set_aside_empty_helpers(const RunPlan& plan, std::vector<trace::Process>& processes) {
  const auto is_whole_copy = [&plan](const trace::Process& process) {
    const auto is_it = [&](const Program& one) { return one.linked && file_name(one.path) == program_of(process); };
    return process.state == trace::State::whole && !process.forked &&
           std::any_of(plan.programs.begin(), plan.programs.end(), is_it);
  };
  const auto copies = static_cast<std::size_t>(std::count_if(processes.begin(), processes.end(), is_whole_copy));
  if (!plan.preloaded() || !plan.ranks || copies < *plan.ranks) return std::nullopt;
  Words renamed;
  const auto set_aside = [&renamed](const trace::Process& process) {
    std::error_code stays;
    if (process.forked || std::filesystem::file_size(process.file, stays) != 0) return false;
    const auto name = process.file.string() + ".empty";
    std::filesystem::rename(process.file, name, stays);
    if (!stays) renamed.push_back(name);
    return !stays;
  };
  processes.erase(std::remove_if(processes.begin(), processes.end(), set_aside), processes.end());
  if (renamed.empty()) return std::nullopt;
  return Diagnostic{
      Severity::warning, "untraced-helper",
      counted(renamed.size(), "process", "processes") +
          " that the program started wrote no events, after an exec or a kill",
      first_few(renamed),
      "this is harmless for the shell of system(); if the program starts workers, check that they ended well"};
}

}  // namespace

int Run::exit_status() const {
  if (!result.ok()) return result.shell_status();
  return has_error(diagnostics) ? exit_fault : exit_fine;
}

Run execute(const RunPlan& plan) {
  Run run{plan.command.argv, run_attached(plan.command), plan.folder->path().string(), {}, {}};
  if (run.result.ending == Ending::not_started) {
    const auto& name = run.command.front();
    const bool here = !contains(name, "/") && find_program("./" + name);
    run.diagnostics.push_back(
        {Severity::error,
         "command-not-found",
         shell_quote(name) + " " + run.result.describe(),
         {},
         here ? "write " + shell_quote("./" + name) : "check its name, its permissions and PATH"});
    return run;
  }
  try {
    run.processes = trace::summarize(plan.folder->traces(), [](std::uint64_t) { throw_if_interrupted(); });
  } catch (const InputError& error) {  // The command's own status must not be lost over this.
    run.diagnostics = {error.diagnostic()};
    return run;
  }
  const auto helpers = set_aside_empty_helpers(plan, run.processes);
  run.diagnostics = judge_run(plan, run);
  if (helpers) run.diagnostics.push_back(*helpers);
  return run;
}

}  // namespace dft::probe
