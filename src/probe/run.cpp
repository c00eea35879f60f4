#include "probe/run.h"

#include <algorithm>

#include "probe/settings.h"
#include "trace/verdict.h"

namespace dft::probe {
namespace {

// The traces show that something went wrong; the program's file often shows why.
Diagnostics causes_in_program(const RunPlan& plan) {
  auto path = find_program(plan.program);
  if (!path) path = find_program("./" + plan.program);
  if (!path || read_elf(*path).kind != ElfKind::program) return {};
  Diagnostics causes;
  for (auto& diagnostic : audit_binary(*path).diagnostics) {
    const auto& name = diagnostic.name;
    const bool unlinked = name == "not-linked" || name == "dftracer-dropped";
    const bool mended = plan.preloaded && (unlinked || name == "init-missing" || name == "fini-missing");
    if (mended || diagnostic.severity == Severity::note) continue;
    if (unlinked) diagnostic.severity = Severity::warning;  // It may be a shell or Python that starts the real program.
    causes.push_back(std::move(diagnostic));
  }
  return causes;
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
    run.processes = trace::summarize(plan.folder->traces());
  } catch (const InputError& error) {  // The command's own status must not be lost over this.
    run.diagnostics = {error.diagnostic()};
    return run;
  }
  run.diagnostics = trace::judge(run.processes, {plan.ranks, plan.annotated});
  const auto environment = plan.command.environment.value_or(Environment());
  for (auto& diagnostic : run.diagnostics) {
    // The reader's general advice would send the user back to this very command.
    if (diagnostic.name == "no-trace") {
      diagnostic.help = !run.result.ok() ? "the command failed; fix that first"
                        : plan.linked_core.empty() && !plan.preloaded
                            ? "link the program with DFTracer, or trace its I/O as it is with `dft-probe run --preload`"
                            : "pass NULL as INIT's log file, and use an --out that every node sees; DFTracer also "
                              "deletes the trace of a process with fewer than three events";
    }
    if (const auto folders = value_of(environment, "DFTRACER_DATA_DIR");
        diagnostic.name == "no-io-events" && folders != "all") {
      diagnostic.evidence.push_back("DFTRACER_DATA_DIR=" + folders +
                                    " matches only paths that the program spells that way");
    }
  }
  if (has_error(run.diagnostics)) {
    for (auto& cause : causes_in_program(plan)) {
      const bool traced_anyway = cause.name == "not-linked" && !run.processes.empty();
      if (!traced_anyway) run.diagnostics.push_back(std::move(cause));
    }
  }
  return run;
}

}  // namespace dft::probe
