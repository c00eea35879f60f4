#include "probe/run.h"

#include <algorithm>

#include "probe/settings.h"
#include "support/parallel.h"
#include "trace/verdict.h"
#include "trace/wording.h"

namespace dft::probe {
namespace {

// Large traces take long enough for a Ctrl-C.
std::vector<trace::Process> summarize_until_interrupted(const std::vector<std::filesystem::path>& files) {
  std::vector<std::vector<trace::Process>> by_file(files.size());
  const trace::ReadOptions options{trace::threads_for_each(files.size())};
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    by_file[index] =
        trace::summarize_file(files[index], options, [](std::size_t, const trace::Event&) { throw_if_interrupted(); });
  });
  std::vector<trace::Process> processes;
  for (auto& found : by_file) std::move(found.begin(), found.end(), std::back_inserter(processes));
  return processes;
}

// The traces show that something went wrong; the program's file often shows why.
Diagnostics causes_in_program(const RunPlan& plan) {
  auto path = find_program(plan.program);
  if (!path) path = find_program("./" + plan.program);
  if (!path || read_elf(*path).kind != ElfKind::program) return {};
  auto environment = current_environment();
  // A linked program brings its own DFTracer, but one that is preloaded can bring a second MPI.
  if (plan.preloaded && plan.linked_core.empty()) environment["LD_PRELOAD"] = plan.preload;
  Diagnostics causes;
  for (auto& diagnostic : audit_binary(*path, environment).diagnostics) {
    const auto& name = diagnostic.name;
    const bool mended =
        plan.preloaded && (name == "needs-library-path" || name == "init-missing" || name == "fini-missing");
    // What is not linked may be a shell or Python that starts the real program.
    if (!mended && name != "not-linked" && diagnostic.severity != Severity::note)
      causes.push_back(std::move(diagnostic));
  }
  return causes;
}

// Programs that a preloaded one starts are traced too, and a shell that execs its command leaves a file of no bytes.
// Once every copy of the program itself is accounted for, such files are removed, lest they pass for lost ranks.
std::optional<Diagnostic> drop_empty_helpers(const RunPlan& plan, std::vector<trace::Process>& processes) {
  const auto is_whole_copy = [&plan](const trace::Process& one) {
    return one.state == trace::State::whole && !one.forked &&
           (starts_with(one.command + " ", plan.program + " ") ||
            file_name(one.command.substr(0, one.command.find(' '))) == plan.program);
  };
  if (!plan.ranks ||
      static_cast<std::size_t>(std::count_if(processes.begin(), processes.end(), is_whole_copy)) < *plan.ranks)
    return std::nullopt;
  const auto helpers = std::remove_if(processes.begin(), processes.end(), [](const trace::Process& one) {
    std::error_code stays;
    return !one.forked && std::filesystem::file_size(one.file, stays) == 0 && std::filesystem::remove(one.file, stays);
  });
  const auto count = static_cast<std::size_t>(processes.end() - helpers);
  processes.erase(helpers, processes.end());
  if (count == 0) return std::nullopt;
  return Diagnostic{Severity::warning,
                    "untraced-helper",
                    trace::counted(count, "process", "processes") + " that the program started wrote no events",
                    {},
                    "nothing is lost if these were shells, as from system(); a process that execs loses its trace"};
}

// The reader's general advice assumes a program that was started by hand.
void adapt_advice(Diagnostic& diagnostic, const RunPlan& plan, bool succeeded) {
  const bool lost = diagnostic.name == "empty-trace" || diagnostic.name == "cut-trace";
  if (!succeeded && (lost || diagnostic.name == "no-trace" || diagnostic.name == "missing-ranks")) {
    diagnostic.help = "the command failed; fix that first";
  } else if (diagnostic.name == "no-trace" && value_of(plan.settings, "DFTRACER_ENABLE") != "1") {
    diagnostic.help = "export DFTRACER_ENABLE=1";
  } else if (diagnostic.name == "no-trace" && plan.linked_core.empty() && !plan.preloaded) {
    diagnostic.evidence.emplace_back("no program named in the command is linked with DFTracer");
    diagnostic.help =
        "link the program with DFTracer, or trace its I/O as it is with `dft-probe run --preload`; if a script starts "
        "it, put `dft-probe run` inside the script";
  } else if (diagnostic.name == "no-trace") {
    diagnostic.help =
        "pass NULL as INIT's log file, and use an --out that every node sees; DFTracer also deletes the trace of a "
        "process with fewer than three events";
  } else if (lost && plan.preloaded) {
    diagnostic.help =
        "a process that execs or is killed loses its trace, as shells do: in a script, put `dft-probe run` directly "
        "before the program";
  } else if (diagnostic.name == "missing-ranks") {
    diagnostic.help =
        "use an --out that every node sees; DFTracer also deletes the trace of a rank with fewer than three events";
  } else if (const auto folders = value_of(plan.settings, "DFTRACER_DATA_DIR");
             diagnostic.name == "no-io-events" && folders != "all") {
    diagnostic.evidence.push_back("DFTRACER_DATA_DIR=" + folders +
                                  " matches only paths that the program spells that way");
  }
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
    run.processes = summarize_until_interrupted(plan.folder->traces());
  } catch (const InputError& error) {  // The command's own status must not be lost over this.
    run.diagnostics = {error.diagnostic()};
    return run;
  }
  const auto helpers = plan.preloaded ? drop_empty_helpers(plan, run.processes) : std::nullopt;
  run.diagnostics = trace::judge(run.processes, {plan.ranks, plan.annotated});
  for (auto& diagnostic : run.diagnostics) adapt_advice(diagnostic, plan, run.result.ok());
  if (helpers) run.diagnostics.push_back(*helpers);
  if (has_error(run.diagnostics)) append(run.diagnostics, causes_in_program(plan));
  return run;
}

}  // namespace dft::probe
