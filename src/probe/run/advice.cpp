#include "probe/run/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "dftracer/settings.h"
#include "probe/base/settings.h"
#include "probe/binary/audit.h"
#include "trace/verdict.h"

namespace dft::probe {
namespace {

std::optional<Diagnostic> guard_bypassed(const std::vector<trace::Process>& processes) {
  Words files;
  for (const auto& process : processes) {
    // An empty file does not say who wrote it.
    if (!process.guarded && process.pid) files.push_back(process.file.string());
  }
  if (files.empty()) return std::nullopt;
  return Diagnostic{DiagnosticId::guard_bypassed,
                    fmt::format("{} ran without the guard, so the bytes are a lower bound",
                                counted(files.size(), "process", "processes")),
                    first_few(files)};
}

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

void explain_absent_traces(Diagnostic& absent, const RunPlan& plan, const Run& run) {
  absent.evidence.push_back("looked in " + run.folder);
  const auto& programs = plan.programs;
  const auto fault =
      std::find_if(run.findings.begin(), run.findings.end(),
                   [](const Diagnostic& one) { return one.severity == Severity::error; });
  const std::string enable = value_of(plan.environment, dftracer::variable::enable);
  if (enable != "1") {
    absent.evidence.push_back("likely cause: DFTRACER_ENABLE=" + enable);
    absent.help = "export DFTRACER_ENABLE=1";
    return;
  }
  if (fault != run.findings.end()) {
    absent.evidence.push_back("likely cause: " + fault->message);
    absent.help = fault->help;
    return;
  }
  if (!plan.preloaded &&
      std::none_of(programs.begin(), programs.end(), [](auto& one) { return one.linked(); })) {
    for (const auto& program : programs) {
      if (program.map) absent.evidence.push_back(program.path + " is not linked with DFTracer");
    }
    absent.help =
        "link the program with DFTracer, or trace its I/O as it is with `dft-probe run --preload`; "
        "if the build "
        "ignored the CC that you configured, try: make clean && make CC=\"dft-cc ...\"";
  } else if (plan.options.no_guard) {
    append(absent.evidence, {"DFTracer deletes the trace of a process with fewer than three events",
                             trace::openat_gap, trace::exit_gap});
    absent.help = "leave out --no-guard; with it, a program that never calls INIT needs --preload";
  } else {
    absent.help =
        "use an --out that every node sees, and let the command keep LD_PRELOAD and the DFT* "
        "variables";
  }
  if (!run.result.ok())
    absent.help.insert(0, "the command failed: mend that first; if there is still no trace, ");
}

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

}  // namespace

Words traced_programs(const std::vector<trace::Process>& processes) {
  std::map<std::string, std::size_t> copies;
  for (const auto& process : processes) {
    const std::string name = file_name(process.command.substr(0, process.command.find(' ')));
    if (!process.forked && !name.empty()) ++copies[name];
  }
  Words parts;
  for (const auto& [name, count] : copies) parts.push_back(fmt::format("{} x{}", name, count));
  return parts;
}

Diagnostics find_causes(const RunPlan& plan, const Run& run) {
  const auto& processes = run.processes;
  const bool lost = has_error(trace::judge(processes));
  Diagnostics causes = lost ? faults_in_programs(plan) : Diagnostics();
  if (auto bypassed = guard_bypassed(processes); bypassed && !plan.options.no_guard)
    causes.push_back(*bypassed);
  return causes;
}

Diagnostics judge_run(const RunPlan& plan, const Run& run) {
  auto processes = run.processes;
  if (plan.inside_a_rank) {  // The other ranks have folders of their own.
    for (auto& process : processes) process.rank = process.ranks = std::nullopt;
  }
  auto verdict =
      trace::judge(std::move(processes), {std::nullopt, may_be_annotated(plan.programs)});
  if (run.processes.empty()) explain_absent_traces(verdict.front(), plan, run);
  return verdict;
}

}  // namespace dft::probe
