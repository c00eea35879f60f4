#include "probe/run_verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "probe/settings.h"
#include "support/text.h"
#include "trace/verdict.h"

namespace dft::probe {
namespace {

std::map<std::string, std::size_t> copies_by_program(const std::vector<trace::Process>& processes) {
  std::map<std::string, std::size_t> copies;
  for (const auto& process : processes) {
    if (!process.forked && !process.command.empty()) ++copies[program_of(process)];
  }
  return copies;
}

bool is_shell(const std::string& name) { return is_one_of(name, {"sh", "bash", "dash", "ksh", "zsh", "csh", "tcsh"}); }

// The traces show that something went wrong; the program's file often shows why.
Diagnostics causes_in_programs(const RunPlan& plan) {
  Diagnostics causes;
  for (const auto& [path, linked] : plan.programs) {
    if (read_elf(path).kind != ElfKind::program) continue;
    auto environment = plan.users_settings;
    // A linked program brings its own DFTracer, but one that is preloaded can bring a second MPI.
    if (plan.preloaded() && !linked) environment["LD_PRELOAD"] = plan.preload;
    for (auto& diagnostic : audit_binary(path, environment).diagnostics) {
      const auto& name = diagnostic.name;
      const bool mended =
          plan.preloaded() && (name == "needs-library-path" || name == "init-missing" || name == "fini-missing");
      // What is not linked may be a shell or Python that starts the real program. The plan has judged the other two.
      if (!mended && !is_one_of(name, {"not-linked", "zlib-clash", "garbled-call"}) &&
          diagnostic.severity != Severity::note)
        causes.push_back(std::move(diagnostic));
    }
  }
  return causes;
}

// Under a preload, the shells and tools of a rank's script leave traces too, and those are no ranks.
std::optional<Diagnostic> judge_programs(const RunPlan& plan, const Run& run) {
  std::vector<std::size_t> copies;
  for (const auto& [name, count] : copies_by_program(run.processes)) {
    if (!is_shell(name)) copies.push_back(count);
  }
  std::sort(copies.rbegin(), copies.rend());
  copies.resize(std::max<std::size_t>(plan.programs.size(), 1));
  std::size_t ranks = 0;
  for (const auto count : copies) ranks += count;
  const Words evidence{"traced: " + traced_programs(run.processes)};
  const std::string help =
      "audit the program that the script starts with `dft-probe binary`, and let the script change no DFTRACER_* "
      "setting";
  if (plan.launched && plan.ranks && ranks < *plan.ranks) {
    return Diagnostic{
        Severity::error, "missing-ranks",
        fmt::format("{} of {} left no trace of a program", *plan.ranks - ranks, counted(*plan.ranks, "rank")), evidence,
        help};
  }
  if (ranks > 0) return std::nullopt;
  return Diagnostic{Severity::warning, "only-shells-traced",
                    "every trace is a shell's, and none that of a program it started", evidence, help};
}

void advise_on_absent_traces(Diagnostic& diagnostic, const RunPlan& plan) {
  const auto any = [&plan](auto test) { return std::any_of(plan.programs.begin(), plan.programs.end(), test); };
  if (!plan.preloaded() && any([](const Program& one) { return read_elf(one.path).kind == ElfKind::not_elf; })) {
    diagnostic.evidence.emplace_back("the command is a script, so the program in it could not be examined");
    diagnostic.help =
        "if that program never calls INIT, as in Fortran, add --preload; if the script starts a launcher, put "
        "`dft-probe run --` before that instead";
  } else if (!plan.preloaded() && any([](const Program& one) { return !one.linked; })) {
    for (const auto& [path, linked] : plan.programs) {
      if (!linked)
        diagnostic.evidence.push_back((path.empty() ? "the program" : path) + " is not linked with DFTracer");
    }
    diagnostic.help =
        "link it with DFTracer, or trace its I/O as it is with `dft-probe run --preload`; if the build ignored the CC "
        "that you configured, try: make clean && make CC=\"dft-cc ...\"";
  } else {
    append(diagnostic.evidence, {"DFTracer deletes the trace of a process with fewer than three events",
                                 trace::openat_gap, trace::exit_gap});
    diagnostic.help =
        plan.preloaded()
            ? "if none of these applies, use an --out that every node sees"
            : "if none of these applies, pass NULL as INIT's log file, and use an --out that every node sees";
  }
}

// The reader's general advice assumes a program that was started by hand, and knows no cause.
void adapt_advice(Diagnostic& diagnostic, const RunPlan& plan, const Run& run, const Diagnostics& causes) {
  const auto& name = diagnostic.name;
  const bool absent = name == "no-trace" || name == "missing-ranks";
  if (absent) diagnostic.evidence.push_back("looked in " + run.folder);
  const auto folders = plan.users_settings.find("DFTRACER_DATA_DIR");
  const bool no_io = name == "no-io-events";
  const bool filtered = folders != plan.users_settings.end() && folders->second != "all" && (absent || no_io);
  if (name == "untraced-child" && plan.preloaded())
    diagnostic.help = "this is harmless if the child only started another program, as a shell's children do";
  if (!absent && !no_io && name != "empty-trace" && name != "cut-trace") return;

  const auto cause = std::find_if(causes.begin(), causes.end(), [](const Diagnostic& one) {
    const bool only_thins = contains(one.message, "_METADATA=") || contains(one.message, "_AGGREGATION=");
    return one.severity == Severity::error || one.name == "launcher-mismatch" ||
           (one.name == "harmful-setting" && !only_thins);
  });
  const auto clash = std::find_if(causes.begin(), causes.end(), [](const Diagnostic& one) {
    return one.name == "zlib-clash" && one.severity == Severity::warning;
  });
  // A shell or a launcher reports a death as a status of its own.
  const bool may_have_died = !run.result.ok() && (plan.launched || !absent || run.result.shell_status() > 128);
  const auto blame = [&diagnostic](const Diagnostic& culprit) {
    diagnostic.evidence.push_back("likely cause: " + culprit.message);
    diagnostic.help = culprit.help;
  };
  if (cause != causes.end() && (cause->severity == Severity::error || no_io || (run.result.ok() && absent))) {
    blame(*cause);
  } else if (no_io && !filtered) {
    diagnostic.help = "open the files with open() or fopen(), and let nothing annotated run before INIT";
  } else if (!no_io && clash != causes.end()) {
    blame(*clash);
  } else if (may_have_died) {
    diagnostic.help =
        "the command failed, and a process that is killed or crashes loses what DFTracer had buffered: let it run to "
        "its end";
  } else if (filtered) {
    diagnostic.evidence.push_back("DFTRACER_DATA_DIR=" + folders->second +
                                  " matches only paths that the program spells that way");
    diagnostic.help = "export DFTRACER_DATA_DIR=all";
  } else if (absent) {
    advise_on_absent_traces(diagnostic, plan);
    if (!run.result.ok()) {
      diagnostic.help.insert(
          0, "the command failed, perhaps before it did any I/O: mend that first; if there is still no trace, ");
    }
  }
}

}  // namespace

std::string program_of(const trace::Process& process) {
  return file_name(process.command.substr(0, process.command.find(' ')));
}

std::string traced_programs(const std::vector<trace::Process>& processes) {
  Words parts;
  for (const auto& [name, count] : copies_by_program(processes)) parts.push_back(fmt::format("{} x{}", name, count));
  return join(first_few(parts), ", ");
}

Diagnostics judge_run(const RunPlan& plan, const Run& run) {
  auto verdict = trace::judge(run.processes, {plan.ranks, plan.annotated});
  auto diagnostics = has_error(verdict) ? causes_in_programs(plan) : Diagnostics();
  auto causes = diagnostics;
  append(causes, plan.diagnostics);
  for (auto& diagnostic : verdict) adapt_advice(diagnostic, plan, run, causes);
  append(diagnostics, verdict);
  if (has_error(diagnostics)) return diagnostics;

  const auto all = [&run](auto test) { return std::all_of(run.processes.begin(), run.processes.end(), test); };
  // Without metadata, a trace does not name its program.
  if (plan.preloaded() && all([](const trace::Process& one) { return one.forked || !one.command.empty(); })) {
    if (auto fault = judge_programs(plan, run)) diagnostics.push_back(*fault);
  }
  for (const auto& program : plan.programs) {
    if (auto gap = find_unseen_files(read_elf(program.path))) diagnostics.push_back(*gap);
  }
  if (!plan.ranks && all([](const trace::Process& one) { return !one.ranks; })) {
    diagnostics.push_back({Severity::note,
                           "ranks-unchecked",
                           "the number of ranks is unknown, so a missing trace would go unnoticed",
                           {},
                           "give the launcher -n"});
  }
  return diagnostics;
}

}  // namespace dft::probe
