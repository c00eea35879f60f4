#include "probe/run/run.h"

#include <fmt/format.h>

#include <algorithm>

#include "dftracer/launchers.h"
#include "dftracer/settings.h"
#include "probe/base/settings.h"
#include "probe/binary/audit.h"
#include "probe/run/leftovers.h"
#include "trace/gaps.h"
#include "trace/verdict.h"

namespace dft::probe {
namespace {

// ---- The command

Diagnostic not_started(const std::string& name, const ProcessResult& result) {
  Diagnostic error(DiagnosticId::command_not_found, shell_quote(name) + " " + result.describe());
  const bool is_here = !contains(name, "/") && find_program("./" + name);
  if (is_here) error.help = "write " + shell_quote("./" + name);
  return error;
}

Diagnostic still_running(const Words& leftovers) {
  return {DiagnosticId::still_running,
          counted(leftovers.size(), "process", "processes") +
              " of the command had not ended when the traces were read",
          first_few(leftovers)};
}

// A command such as sbatch returns before its job starts, unless it was told to wait.
bool only_submitted(const Words& command, const RunResult& run) {
  const std::string name = file_name(command.front());
  const dftracer::Launcher* launcher = dftracer::find_launcher(name);
  if (launcher == nullptr || !dftracer::is_listed(launcher->submitters, name)) return false;
  const auto is_whole = [](const trace::Process& one) { return one.state == trace::State::whole; };
  return run.command.ok() && std::none_of(run.processes.begin(), run.processes.end(), is_whole);
}

// ---- Causes that the traces alone cannot show

Diagnostics find_bypassed_guard(const std::vector<trace::Process>& processes) {
  Words files;
  for (const auto& process : processes) {
    // An empty file does not say who wrote it.
    if (!process.guarded && process.pid) files.push_back(process.file.string());
  }
  if (files.empty()) return {};
  return {Diagnostic(DiagnosticId::guard_bypassed,
                     counted(files.size(), "process", "processes") +
                         " ran without the guard, so the bytes are a lower bound",
                     first_few(files))};
}

// The guard loads the core only into a program that starts with the core's MPI or HDF5, since the
// core would crash one that has another. A program that opens them later, as Python does, is passed
// over. Its trace says so once it opens a file through them; of other ranks that is only likely.
Diagnostics find_unused_core(const RunPlan& plan, const RunResult& run) {
  const std::vector<trace::Process>& processes = run.processes;
  for (const trace::Process& process : processes) {
    if (process.late_library.empty()) continue;
    // The report has the same note.
    if (run.report.content) return {};
    return {trace::library_loaded_late(process.late_library)};
  }
  const auto has_other_library = [](const trace::Process& one) { return !one.unused_core.empty(); };
  if (std::any_of(processes.begin(), processes.end(), has_other_library)) return {};

  const auto is_rank = [](const trace::Process& one) { return one.rank.has_value(); };
  const auto had_core = [](const trace::Process& one) { return !one.layers.empty(); };
  const auto links_mpi = [](const Program& one) {
    return one.map && !one.map->mpi_libraries().empty();
  };
  if (plan.cores_mpi.empty()) return {};
  if (std::none_of(processes.begin(), processes.end(), is_rank)) return {};
  if (std::any_of(processes.begin(), processes.end(), had_core)) return {};
  // That program's MPI is another one, and the advice below would crash it.
  if (std::any_of(plan.programs.begin(), plan.programs.end(), links_mpi)) return {};
  return {trace::library_loaded_late(plan.cores_mpi)};
}

// Audits the programs that the command names, for errors that were not reported before the run.
Diagnostics faults_in_programs(const RunPlan& plan) {
  Diagnostics faults;
  for (const auto& program : plan.programs) {
    if (read_elf(program.path).kind != ElfKind::program) continue;
    // DFTracer's preload library can bring a second MPI.
    const bool with_preload = plan.options.no_guard && !program.linked();
    const Audit audit =
        audit_binary(program.path, with_preload ? plan.environment : plan.users_environment);
    // What loads and is not linked may be a shell or Python that starts the real program.
    if (audit.declined || (audit.resolves && audit.core.empty())) continue;
    for (const auto& fault : audit.diagnostics) {
      const auto is_same = [&fault](const Diagnostic& other) { return other.id == fault.id; };
      const bool known = std::any_of(plan.diagnostics.begin(), plan.diagnostics.end(), is_same);
      if (fault.severity == Severity::error && !known) faults.push_back(fault);
    }
  }
  return faults;
}

void blame_unlinked_programs(Diagnostic& absent, const std::vector<Program>& programs) {
  for (const Program& program : programs) {
    if (program.map) absent.evidence.push_back(program.path + " is not linked with DFTracer");
  }
  absent.help =
      "link the program with DFTracer, or trace its I/O as it is with `dft-probe run --preload`; "
      "if the build ignored the CC that you configured, "
      "try: make clean && make CC=\"dft-cc ...\"";
}

// Adds the likeliest cause to the diagnostic that there is no trace.
void explain_absent_traces(Diagnostic& absent, const RunPlan& plan, const RunResult& run) {
  absent.evidence.push_back("looked in " + run.folder);
  const std::string enable = value_of(plan.environment, dftracer::variable::enable);
  if (enable != "1") {
    absent.evidence.push_back("likely cause: DFTRACER_ENABLE=" + enable);
    absent.help = "export DFTRACER_ENABLE=1";
    return;
  }
  if (const Diagnostic* fault = first_error(run.findings)) {
    absent.evidence.push_back("likely cause: " + fault->message);
    absent.help = fault->help;
    return;
  }

  const auto is_linked = [](const Program& program) { return program.linked(); };
  if (!plan.preloaded && std::none_of(plan.programs.begin(), plan.programs.end(), is_linked)) {
    blame_unlinked_programs(absent, plan.programs);
  } else if (plan.options.no_guard) {
    append(absent.evidence, {"DFTracer deletes the trace of a process with fewer than three events",
                             trace::openat_gap, trace::exit_gap});
    absent.help = "leave out --no-guard; with it, a program that never calls INIT needs --preload";
  } else {
    absent.help =
        "use an --out that every node sees, "
        "and let the command keep LD_PRELOAD and the DFT* variables";
  }
  if (!run.command.ok()) {
    absent.help.insert(0, "the command failed: mend that first; if there is still no trace, ");
  }
}

// ---- The verdict

// False only if the command names linked programs, and none of them calls DFTracer.
bool may_be_annotated(const std::vector<Program>& programs) {
  bool any_linked = false;
  for (const auto& program : programs) {
    if (!program.map || !program.linked()) continue;
    if (find_calls(*program.map).any()) return true;
    any_linked = true;
  }
  return !any_linked;
}

void judge_traces(const RunPlan& plan, RunResult& run) {
  const bool is_data_lost = has_error(trace::judge(run.processes));
  if (is_data_lost) append(run.findings, faults_in_programs(plan));
  if (!plan.options.no_guard) append(run.findings, find_bypassed_guard(run.processes));

  append(run.findings, find_unused_core(plan, run));

  auto processes = run.processes;
  if (plan.inside_a_rank) {
    // The other ranks have folders of their own, so they are not missing.
    for (auto& process : processes) {
      process.rank.reset();
      process.ranks.reset();
    }
  }
  trace::Expectation expected;
  expected.application_events = may_be_annotated(plan.programs);
  run.verdict = trace::judge(std::move(processes), expected);
  if (run.processes.empty()) explain_absent_traces(run.verdict.front(), plan, run);
}

void examine_traces(const RunPlan& plan, const Words& leftovers, RunResult& run) {
  if (!leftovers.empty()) run.findings.push_back(still_running(leftovers));
  try {
    run.processes = read_traces(run.folder, plan.options.report, run.report);
  } catch (const InputError& error) {
    // The command's own status must not be lost over this.
    run.findings.push_back(error.diagnostic());
    return;
  }
  // A script may have called sbatch, and the queued job will need the folder.
  if (run.processes.empty() && (run.command.ok() || !leftovers.empty())) plan.folder->keep();
  run.submitted = only_submitted(plan.options.command, run);
  if (!run.submitted) judge_traces(plan, run);
}

StageResult trace_stage(const RunResult& run) {
  if (run.submitted) {
    return {StageId::trace, Status::skipped, "the job is queued, and will write to " + run.folder};
  }
  const Status status = status_of(run.diagnostics());
  if (run.processes.empty()) return {StageId::trace, status, "no process was traced"};
  std::string detail = trace::describe(run.processes);
  if (status == Status::ok && trace::bytes_are_lower_bound(run.processes)) {
    detail += "; bytes are a lower bound";
  }
  return {StageId::trace, status, detail};
}

// Either finishes the report, or drops it and says how to get one.
void conclude(const ReportOptions& options, RunResult& run) {
  const bool is_sound =
      run.command.ending == Ending::exited && !run.submitted && !has_error(run.diagnostics());
  if (run.report.content && is_sound) {
    write_page(options, run.report);
    return;
  }
  run.report.content.reset();
  const auto has_events = [](const trace::Process& process) { return process.events > 0; };
  if (run.submitted || std::any_of(run.processes.begin(), run.processes.end(), has_events)) {
    run.next_step = report_command(run.folder, run.processes, options);
  }
}

}  // namespace

Diagnostics RunResult::diagnostics() const {
  Diagnostics all = findings;
  append(all, verdict);
  return all;
}

int RunResult::exit_status() const {
  if (!command.ok()) return command.shell_status();
  if (report.page_fault) return exit_bad_input;
  if (report.content) return report.content->complete() ? exit_fine : exit_fault;
  return has_error(diagnostics()) ? exit_fault : exit_fine;
}

RunResult execute(const RunPlan& plan, const std::function<void(const Words&)>& announce_wait) {
  Command command(plan.options.command);
  command.environment = plan.environment;
  command.output_to_stderr = plan.options.output_to_stderr;
  const Leftovers leftovers;
  RunResult run{run_attached(command), plan.folder->path().string()};
  if (run.command.ending == Ending::not_started) {
    run.findings = {not_started(command.argv.front(), run.command)};
    return run;
  }

  examine_traces(plan, leftovers.wait(announce_wait), run);
  if (!run.command.ok()) {
    run.stages.push_back({StageId::run, Status::failed, "the command " + run.command.describe()});
  }
  run.stages.push_back(trace_stage(run));
  conclude(plan.options.report, run);
  return run;
}

}  // namespace dft::probe
