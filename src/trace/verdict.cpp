#include "trace/verdict.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <functional>
#include <map>
#include <system_error>

#include "support/text.h"
#include "trace/gaps.h"
#include "trace/ranks.h"

namespace dft::trace {
namespace {

using Processes = std::vector<Process>;
using Diagnostics = std::vector<Diagnostic>;

// `count` is a member of Process, or a function of one. Booleans count as 0 and 1.
template <typename Count>
std::uint64_t sum_over(const Processes& processes, Count count) {
  std::uint64_t sum = 0;
  for (const Process& process : processes) sum += std::invoke(count, process);
  return sum;
}

template <typename Test>
bool holds_for_any(const Processes& processes, Test test) {
  return sum_over(processes, test) != 0;
}

std::uint64_t count_in_state(const Processes& processes, State state) {
  return sum_over(processes, [state](const Process& process) { return process.state == state; });
}

// Says how one process shows a fault, or nothing if it does not have that fault.
using Symptom = std::string (*)(const Process&);

std::string write_error_of(const Process& process) {
  return process.write_error == 0 ? "" : std::generic_category().message(process.write_error);
}

std::string emptiness_of(const Process& process) {
  if (process.state != State::empty || process.write_error != 0) return {};
  // DFTracer opens a file for every forked child, and the guard only for one with events.
  if (process.forked && !process.guarded) return {};
  return "no events";
}

std::string cut_of(const Process& process) {
  if (process.state != State::cut || process.write_error != 0) return {};
  const char* sign = "it has no closing record";
  if (process.health.ends_mid_line) sign = "it stops in the middle of a line";
  if (process.health.damaged_gzip) sign = "the gzip data is cut or damaged";
  return fmt::format("{}, after {}", sign, counted(process.events, "event"));
}

std::string lost_events_of(const Process& process) {
  if (process.lost_events == 0) return {};
  return fmt::format("{} fewer than its closing record counts", grouped(process.lost_events));
}

std::string first_broken_line_of(const Process& process) {
  const BrokenLines& lines = process.health.broken;
  if (lines.count == 0) return {};
  return fmt::format("line {} is {}: {}", lines.first_line, lines.first_reason, lines.first_text);
}

std::string fatal_signal_of(const Process& process) {
  return fmt::format("signal {} ({})", process.signal, strsignal(process.signal));
}

// One line for each process that shows the symptom.
std::vector<std::string> evidence_of(const Processes& processes, Symptom symptom) {
  std::vector<std::string> lines;
  for (const Process& process : processes) {
    const std::string text = symptom(process);
    if (text.empty()) continue;
    const std::string who = process.pid || process.rank ? " (" + process.label() + ")" : "";
    lines.push_back(fmt::format("{}{}: {}", process.file.string(), who, text));
  }
  return lines;
}

// Why a trace has no end record depends on what should have written it.
const char* help_for_unfinished(const Processes& processes) {
  if (holds_for_any(processes, &Process::guarded)) {
    return "check the job's log: the process got SIGKILL "
           "(from the out-of-memory killer, or after a batch job's time to end), "
           "is still running, or gave up its right to open files";
  }
  const auto is_unfinished_and_linked = [](const Process& process) {
    return process.state != State::whole && !process.preloaded && !process.forked;
  };
  if (holds_for_any(processes, is_unfinished_and_linked)) {
    return "if the program did not crash, get killed or fill the disk, "
           "call DFTRACER_C_FINI() on every way out of it; "
           "`dft-probe binary` shows whether that call reaches DFTracer";
  }
  return "a preloaded process writes its trace only if it ends through exit(): "
         "trace the program itself, not a script that execs it, and check that it was not killed";
}

// "the trace is", "1 of 4 traces is" or "2 of 4 traces are"
std::string traces_are(std::size_t some, std::size_t all) {
  if (all == 1) return "the trace is";
  return fmt::format("{} of {} traces {}", grouped(some), grouped(all), some == 1 ? "is" : "are");
}

void judge_files(const Processes& processes, Diagnostics& found) {
  struct Fault {
    DiagnosticId id;
    Symptom symptom;
    const char* state;
    const char* help = "";
  };
  const Fault faults[] = {
      {DiagnosticId::trace_unwritable, write_error_of,
       "unfinished: the tracing stopped at a write error, and the program went on"},
      {DiagnosticId::empty_trace, emptiness_of,
       "empty: the process ended before any event was written", help_for_unfinished(processes)},
      {DiagnosticId::cut_trace, cut_of, "cut short, so the last events are lost",
       help_for_unfinished(processes)},
      {DiagnosticId::lost_events, lost_events_of, "missing events that DFTracer recorded"},
  };
  for (const Fault& fault : faults) {
    const std::vector<std::string> lines = evidence_of(processes, fault.symptom);
    if (lines.empty()) continue;
    found.emplace_back(fault.id, traces_are(lines.size(), processes.size()) + " " + fault.state,
                       first_few(lines), fault.help);
  }

  const std::uint64_t broken =
      sum_over(processes, [](const Process& process) { return process.health.broken.count; });
  if (broken != 0) {
    found.emplace_back(DiagnosticId::broken_lines, counted(broken, "line") + " could not be read",
                       first_few(evidence_of(processes, first_broken_line_of)));
  }
}

void judge_ranks(const Processes& processes, const Expectation& expected, Diagnostics& found) {
  if (auto missing = missing_ranks(processes, expected.processes)) {
    found.push_back(std::move(*missing));
  } else if (!found.empty()) {
    // The unseen ranks, if any, are those whose files were just found faulty.
    append(found.front().evidence, unseen_ranks(processes, expected.processes));
  }
  if (auto uneven = uneven_ranks(processes)) found.push_back(std::move(*uneven));
}

// Whether the process is a worker that its parent stopped, as Python's multiprocessing does with
// the workers of a pool. Such a parent runs the same program, and goes on to exit by itself. A
// scheduler ends the parent too, and `timeout` or a launcher is another program.
bool was_stopped_by(const Process& parent, const Process& worker) {
  return worker.signal == SIGTERM && parent.program == worker.program &&
         parent.ending == Ending::exit && parent.start <= worker.start && worker.end <= parent.end;
}

// The processes that a signal ended, unless that is part of the program's normal course.
Processes killed_early(const Processes& processes) {
  std::multimap<std::pair<std::string_view, std::optional<std::int64_t>>, const Process*> by_pid;
  for (const Process& process : processes) by_pid.insert({{process.host, process.pid}, &process});

  Processes killed;
  for (const Process& process : processes) {
    // SIGPIPE is how a pipeline such as `yes | head` ends.
    if (process.ending != Ending::signal || process.signal == SIGPIPE) continue;
    const auto [first, last] = by_pid.equal_range({process.host, process.parent_pid});
    const auto stopped_it = [&](const auto& entry) {
      return was_stopped_by(*entry.second, process);
    };
    if (std::none_of(first, last, stopped_it)) killed.push_back(process);
  }
  return killed;
}

void judge_signals(const Processes& processes, Diagnostics& found) {
  const std::vector<std::string> lines = evidence_of(killed_early(processes), fatal_signal_of);
  if (lines.empty()) return;
  found.emplace_back(DiagnosticId::killed,
                     counted(lines.size(), "process was", "processes were") +
                         " killed by a signal; all that happened until then is recorded",
                     first_few(lines));
}

Diagnostic no_application_events(const Processes& processes) {
  Diagnostic warning(DiagnosticId::no_application_events,
                     "the traces hold no call of an annotated function");
  if (!holds_for_any(processes, &Process::guarded)) {
    warning.evidence = {exit_gap};
    warning.help += "; if the program has them, return from main rather than call exit()";
  }
  return warning;
}

Diagnostic no_io_events(const Processes& processes) {
  Diagnostic warning(DiagnosticId::no_io_events, "the traces hold no I/O event");
  if (holds_for_any(processes, &Process::guarded)) {
    warning.evidence = {
        "pipes, sockets, terminals and what is under /proc, /sys and /dev do not count as files"};
  } else {
    warning.evidence = {openat_gap, "standard streams are never traced"};
    warning.help =
        "if neither explains it: start the program with `dft-probe run` "
        "(or set DFTRACER_DATA_DIR=all and DFTRACER_INIT=FUNCTION), "
        "and find spans before INIT with `dft-annotate check`";
  }
  return warning;
}

// Only a whole trace can show that a kind of event is absent.
void judge_content(const Processes& processes, const Expectation& expected, Diagnostics& found) {
  if (count_in_state(processes, State::whole) == 0) return;
  if (expected.application_events && !holds_for_any(processes, &Process::preloaded) &&
      sum_over(processes, &Process::application_events) == 0) {
    found.push_back(no_application_events(processes));
  }
  if (!holds_for_any(processes, is_filtered) && sum_over(processes, &Process::io_events) == 0) {
    found.push_back(no_io_events(processes));
  }
}

// The settings of DFTracer that make its events say less.
void judge_settings(const Processes& processes, Diagnostics& found) {
  if (const auto count = sum_over(processes, &Process::tags_off)) {
    found.emplace_back(
        DiagnosticId::tags_absent,
        fmt::format("metadata was off in {}: comp, byte counts and file names were not recorded",
                    counted(count, "process", "processes")));
  }
  if (const auto count = sum_over(processes, &Process::aggregated_events)) {
    found.emplace_back(
        DiagnosticId::aggregated_events,
        fmt::format("{} of {} were aggregated, and have no caller or time of their own",
                    grouped(count), counted(sum_over(processes, &Process::events), "event")));
  }
}

// "2 processes, all whole", or "3 processes, 2 whole, 1 cut, 1 killed"
std::string describe_states(const Processes& processes) {
  std::vector<std::string> parts{counted(processes.size(), "process", "processes")};
  for (const State state : {State::whole, State::cut, State::empty}) {
    const std::uint64_t count = count_in_state(processes, state);
    if (count == 0) continue;
    if (processes.size() == 1) {
      parts.emplace_back(to_string(state));
    } else {
      const std::string how_many = count == processes.size() ? "all" : grouped(count);
      parts.push_back(fmt::format("{} {}", how_many, to_string(state)));
    }
  }
  const std::size_t killed = killed_early(processes).size();
  if (killed != 0) parts.push_back(grouped(killed) + " killed");
  return fmt::to_string(fmt::join(parts, ", "));
}

// The other events are those of MPI, OpenMP and the like, and make the counts add up.
std::string describe_events(const Processes& processes) {
  const std::uint64_t events = sum_over(processes, &Process::events);
  const std::uint64_t application = sum_over(processes, &Process::application_events);
  const std::uint64_t io = sum_over(processes, &Process::io_events);
  const std::uint64_t others = events - application - io;
  std::string text = fmt::format("{}: {} application, {} I/O", counted(events, "event"),
                                 grouped(application), grouped(io));
  if (others != 0) text += fmt::format(", {} other", grouped(others));
  return text;
}

}  // namespace

Diagnostics judge(Processes processes, const Expectation& expected) {
  if (processes.empty()) return {Diagnostic(DiagnosticId::no_trace, "no trace was found")};
  identify_empty_files(processes, expected.processes);
  Diagnostics found;
  judge_files(processes, found);
  judge_ranks(processes, expected, found);
  judge_signals(processes, found);
  append(found, find_gaps(processes));
  judge_content(processes, expected, found);
  judge_settings(processes, found);
  if (auto children = untraced_children(processes)) found.push_back(std::move(*children));
  return found;
}

std::string describe(const Processes& processes) {
  return describe_states(processes) + "; " + describe_events(processes);
}

}  // namespace dft::trace
