#include "trace/verdict.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <system_error>

#include "support/text.h"
#include "trace/gaps.h"
#include "trace/peers.h"

namespace dft::trace {
namespace {

using Processes = std::vector<Process>;
using Diagnostics = std::vector<Diagnostic>;

template <typename Count>
std::uint64_t sum_over(const Processes& processes, Count count) {
  std::uint64_t sum = 0;
  for (const auto& process : processes) sum += std::invoke(count, process);
  return sum;
}

// One line for each process of which `detail` has something to say.
template <typename Detail>
std::vector<std::string> lines_about(const Processes& processes, Detail detail) {
  std::vector<std::string> lines;
  for (const auto& process : processes) {
    if (const std::string text = detail(process); !text.empty()) {
      lines.push_back(fmt::format("{}{}: {}", process.file.string(),
                                  process.pid || process.rank ? " (" + process.label() + ")" : "",
                                  text));
    }
  }
  return lines;
}

std::string why_cut(const Process& process) {
  if (process.state != State::cut || process.write_error != 0) return {};
  const char* sign = process.health.damaged_gzip    ? "the gzip data is cut or damaged"
                     : process.health.ends_mid_line ? "it stops in the middle of a line"
                                                    : "it has no closing record";
  return fmt::format("{}, after {}", sign, counted(process.events, "event"));
}

bool any_guarded(const Processes& processes) { return sum_over(processes, &Process::guarded) != 0; }

const char* advice_on_unclosed(const Processes& processes) {
  if (any_guarded(processes)) {
    return "check the job's log: the process got SIGKILL (from the out-of-memory killer, or after "
           "a batch job's time "
           "to end), is still running, or gave up its right to open files";
  }
  const bool preloaded =
      std::all_of(processes.begin(), processes.end(), [](const Process& process) {
        return process.state == State::whole || process.preloaded || process.forked;
      });
  if (preloaded) {
    return "a preloaded process writes its trace only if it ends through exit(): trace the program "
           "itself, not a "
           "script that execs it, and check that it was not killed";
  }
  return "if the program did not crash, get killed or fill the disk, call DFTRACER_C_FINI() on "
         "every way out of it; "
         "`dft-probe binary` shows whether that call reaches DFTracer";
}

void judge_files(const Processes& processes, Diagnostics& found) {
  const auto add = [&](const char* name, const char* state, const char* help,
                       std::vector<std::string> lines) {
    if (lines.empty()) return;
    const auto subject =
        processes.size() == 1
            ? std::string("the trace")
            : fmt::format("{} of {} traces", grouped(lines.size()), grouped(processes.size()));
    const auto message = fmt::format("{} {} {}", subject, lines.size() == 1 ? "is" : "are", state);
    found.push_back({Severity::error, name, message, first_few(std::move(lines)), help});
  };
  const char* const close_the_trace = advice_on_unclosed(processes);
  add("trace-unwritable",
      "unfinished: the tracing stopped at a write error, and the program went on",
      "make room, raise the quota, `ulimit -f` or `ulimit -v`, or name another folder with "
      "`dft-probe run --out`",
      lines_about(processes, [](const Process& process) {
        return process.write_error == 0 ? "" : std::generic_category().message(process.write_error);
      }));
  add("empty-trace", "empty: the process ended before any event was written", close_the_trace,
      lines_about(processes, [](const Process& process) {
        // The guard opens a forked child's file only once it has something to write.
        const bool excused = process.write_error != 0 || (process.forked && !process.guarded);
        return process.state == State::empty && !excused ? "no events" : "";
      }));
  add("cut-trace", "cut short, so the last events are lost", close_the_trace,
      lines_about(processes, why_cut));
  add("lost-events", "missing events that DFTracer recorded",
      "use the files as DFTracer wrote them; if these are, join every thread before "
      "DFTRACER_C_FINI()",
      lines_about(processes, [](const Process& process) {
        return process.lost_events == 0 ? ""
                                        : fmt::format("{} fewer than its closing record counts",
                                                      grouped(process.lost_events));
      }));

  const auto broken =
      sum_over(processes, [](const Process& process) { return process.health.broken.count; });
  if (broken == 0) return;
  found.push_back(
      {Severity::error, "broken-lines",
       fmt::format("{} could not be read", counted(broken, "line")),
       first_few(lines_about(processes,
                             [](const Process& process) {
                               const BrokenLines& lines = process.health.broken;
                               if (lines.count == 0) return std::string();
                               return fmt::format("line {} is {}: {}", lines.first_line,
                                                  lines.first_reason, lines.first_text);
                             })),
       "DFTracer escapes nothing: give UPDATE_STR only short text without quotes, backslashes or "
       "newlines, which lives until END"});
}

void judge_signals(const Processes& processes, Diagnostics& found) {
  auto lines = lines_about(processes, [](const Process& process) {
    if (!process.was_killed()) return std::string();
    return fmt::format("signal {} ({})", process.signal, strsignal(process.signal));
  });
  if (lines.empty()) return;
  const auto message = fmt::format(
      "{} {} killed by a signal; all that happened until then is recorded",
      counted(lines.size(), "process", "processes"), lines.size() == 1 ? "was" : "were");
  found.push_back({Severity::warning, "killed", message, first_few(std::move(lines)),
                   "unless the program stops its own workers this way, check the job's log and its "
                   "time limit"});
}

Diagnostic no_application_events(bool guarded) {
  Diagnostic warning{
      Severity::warning,
      "no-application-events",
      "the traces hold no call of an annotated function",
      {},
      "build from clean with `dft-cc --annotate`, or write annotations into the source with "
      "`dft-annotate apply`"};
  if (!guarded) {
    warning.evidence = {exit_gap};
    warning.help += "; if the program has them, return from main rather than call exit()";
  }
  return warning;
}

Diagnostic no_io_events(bool guarded) {
  Diagnostic warning{Severity::warning, "no-io-events", "the traces hold no I/O event"};
  if (guarded) {
    warning.evidence = {
        "pipes, sockets, terminals and what is under /proc, /sys and /dev do not count as files"};
    warning.help = "if another program does the I/O, trace that too with `dft-probe run --preload`";
  } else {
    warning.evidence = {openat_gap, "standard streams are never traced"};
    warning.help =
        "if neither explains it: start the program with `dft-probe run` (or set "
        "DFTRACER_DATA_DIR=all and "
        "DFTRACER_INIT=FUNCTION), and find spans before INIT with `dft-annotate check`";
  }
  return warning;
}

void judge_content(const Processes& processes, const Expectation& expected, Diagnostics& found) {
  if (sum_over(processes, [](const Process& process) { return process.state == State::whole; }) !=
      0) {
    const bool preloaded = sum_over(processes, &Process::preloaded) != 0;
    if (expected.application_events && !preloaded &&
        sum_over(processes, &Process::application_events) == 0) {
      found.push_back(no_application_events(any_guarded(processes)));
    }
    const bool filtered = std::any_of(processes.begin(), processes.end(), is_filtered);
    if (!filtered && sum_over(processes, &Process::io_events) == 0)
      found.push_back(no_io_events(any_guarded(processes)));
  }
  if (const auto count = sum_over(processes, &Process::tags_off)) {
    found.push_back(
        {Severity::warning,
         "tags-absent",
         fmt::format("metadata was off in {}: comp, byte counts and file names were not recorded",
                     counted(count, "process", "processes")),
         {},
         "set DFTRACER_INC_METADATA=1"});
  }
  if (const auto count = sum_over(processes, &Process::aggregated_events)) {
    found.push_back(
        {Severity::warning,
         "aggregated-events",
         fmt::format("{} of {} were aggregated, and have no caller or time of their own",
                     grouped(count), counted(sum_over(processes, &Process::events), "event")),
         {},
         "set DFTRACER_ENABLE_AGGREGATION=0"});
  }
}

}  // namespace

Diagnostics judge(Processes processes, const Expectation& expected) {
  if (processes.empty()) {
    return {{Severity::error,
             "no-trace",
             "no trace was found",
             {},
             "run the program with `dft-probe run`, or set DFTRACER_ENABLE=1 and point "
             "DFTRACER_LOG_FILE into a folder "
             "that exists; `dft-probe binary` shows whether the program calls INIT and FINI"}};
  }
  identify_empty_files(processes, expected.processes);
  Diagnostics found;
  judge_files(processes, found);
  if (auto missing = missing_ranks(processes, expected.processes)) {
    found.push_back(std::move(*missing));
  } else if (!found.empty()) {
    append(found.front().evidence, unseen_ranks(processes, expected.processes));
  }
  if (auto uneven = uneven_ranks(processes)) found.push_back(std::move(*uneven));
  judge_signals(processes, found);
  append(found, find_gaps(processes));
  judge_content(processes, expected, found);
  if (auto children = untraced_children(processes)) found.push_back(std::move(*children));
  return found;
}

std::string describe(const Processes& processes) {
  std::vector<std::string> states;
  for (const State state : {State::whole, State::cut, State::empty}) {
    const auto count =
        sum_over(processes, [state](const Process& process) { return process.state == state; });
    if (count == 0) continue;
    const std::string share = count != processes.size() ? grouped(count) + " "
                              : count > 1               ? "all "
                                                        : "";
    states.push_back(share + std::string(to_string(state)));
  }
  states.insert(states.begin(), counted(processes.size(), "process", "processes"));
  const auto killed = sum_over(processes, &Process::was_killed);
  if (killed != 0) states.push_back(grouped(killed) + " killed");
  const auto events = sum_over(processes, &Process::events);
  const auto application = sum_over(processes, &Process::application_events);
  const auto io = sum_over(processes, &Process::io_events);
  const auto others = events - application - io;
  return fmt::format("{}; {}: {} application, {} I/O{}", fmt::join(states, ", "),
                     counted(events, "event"), grouped(application), grouped(io),
                     others != 0 ? fmt::format(", {} other", grouped(others)) : "");
}

}  // namespace dft::trace
