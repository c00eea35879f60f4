#include "report/overhead.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "report/units.h"
#include "support/text.h"

namespace dft::report {
namespace {

// Roughly what DFTracer 2.2 spends on one event.
constexpr Nanoseconds cost_of_event = 2'300;

// The inside of a TOML string that, as a shell pattern, matches only this name.
std::string pattern_for(std::string_view name) {
  std::string pattern;
  for (const char character : name) {
    const bool wild = character == '*' || character == '?' || character == '[';
    if (character == '"' || character == '\\') pattern += '\\';
    pattern += wild ? fmt::format("[{}]", character) : std::string(1, character);
  }
  return pattern;
}

constexpr std::uint64_t often = 10'000;

bool is_short_and_frequent(const Totals& totals) {
  return totals.calls >= often && totals.inclusive / totals.calls < 2 * cost_of_event;
}

// Threads that only wait add to the traced time, but not to the time of the run.
bool distorts_the_run(const Report& report, Nanoseconds cost) {
  Nanoseconds running = 0;
  for (const Rank& rank : report.ranks) running += rank.process.end - rank.process.start;
  return cost > std::min(report.all.exclusive, running) / 5;
}

void note_hot_calls(Report& report) {
  std::vector<std::string> lines;
  Nanoseconds cost = 0;
  for (const auto& [label, totals, summed] : report.functions) {
    if (label.layer <= Layer::application || !is_short_and_frequent(totals)) continue;
    cost += totals.calls * cost_of_event;
    lines.push_back(fmt::format("{}: {}; tracing them cost at least {}", label.name, counted(totals.calls, "call"),
                                duration_text(totals.calls * cost_of_event)));
  }
  if (!distorts_the_run(report, cost)) return;
  report.diagnostics.push_back(
      {Severity::warning, "hot-calls",
       "tracing many short library calls slows the program, and counts as their callers' own time",
       first_few(std::move(lines)),
       "discount that time, or leave their files out: DFTRACER_DATA_DIR names the folders to trace"});
}

void note_hot(Report& report) {
  if (report.hot.empty()) return;
  std::vector<std::string> lines;
  std::set<std::string> names;
  Nanoseconds cost = 0;
  for (const auto& [label, totals, summed] : report.hot) {
    cost += totals.calls * cost_of_event;
    lines.push_back(fmt::format("{}: {} of {} each; tracing them cost at least {}", label.qualified_name(),
                                counted(totals.calls, "call"), duration_text(totals.inclusive / totals.calls),
                                duration_text(totals.calls * cost_of_event)));
    names.insert(pattern_for(label.qualified_name()));
  }
  lines = first_few(std::move(lines));
  lines.push_back(fmt::format("exclude-functions = [\"{}\"]", fmt::join(names, "\", \"")));
  const bool distorts = distorts_the_run(report, cost);
  report.diagnostics.push_back(
      {distorts ? Severity::warning : Severity::note, "hot-functions",
       fmt::format("{} called so often that tracing slows the program{}",
                   counted(names.size(), "short function is", "short functions are"),
                   distorts ? ", and the times below are largely DFTracer's" : ""),
       std::move(lines),
       "put the line above at the top of .dft-annotate.toml, or add its names to such a line there, and rebuild from "
       "clean; only if the annotations are "
       "written in your source, run `dft-annotate remove` and `dft-annotate apply` before that build"});
}

// DFTracer writes its buffer out within whichever call fills it.
void note_pauses(Report& report) {
  constexpr std::uint64_t events_in_a_buffer = 40'000;
  constexpr Nanoseconds least_pause = 30'000'000;
  const auto is_long = [](const Rank& rank) { return rank.process.events >= events_in_a_buffer; };
  if (std::none_of(report.ranks.begin(), report.ranks.end(), is_long)) return;
  std::vector<std::string> lines;
  for (const auto& [label, totals, summed] : report.functions) {
    const Nanoseconds longest = totals.longest_exclusive;
    if (label.layer != Layer::application || totals.calls < 100 || longest < least_pause) continue;
    const Nanoseconds usual = (totals.exclusive - longest) / (totals.calls - 1);
    if (longest < 200 * usual) continue;
    lines.push_back(fmt::format("{}: {} in one call, and {} in each of the others", label.qualified_name(),
                                duration_text(longest), duration_text(usual)));
  }
  if (lines.empty()) return;
  report.diagnostics.push_back({Severity::note, "tracer-pause",
                                "some exclusive time is probably DFTracer's own, spent on compressing its buffer",
                                first_few(std::move(lines)),
                                "discount that call, or run with DFTRACER_TRACE_COMPRESSION=0 for far shorter pauses"});
}

}  // namespace

std::vector<Function> hot_functions(const std::vector<Function>& functions) {
  std::map<std::uint64_t, Nanoseconds> time_by_calls;
  for (const auto& [label, totals, summed] : functions) {
    if (label.is_c_or_cpp() && is_short_and_frequent(totals)) time_by_calls[totals.calls] = totals.inclusive;
  }
  std::vector<Function> hot;
  std::copy_if(functions.begin(), functions.end(), std::back_inserter(hot), [&](const Function& function) {
    // A wrapper of a hot function has as many calls, and seems longer only by the cost of tracing that.
    const Totals& totals = function.totals;
    const auto wrapped = time_by_calls.find(totals.calls);
    const bool is_wrapper = wrapped != time_by_calls.end() && totals.exclusive < totals.inclusive &&
                            totals.inclusive <= wrapped->second + totals.exclusive &&
                            totals.exclusive / totals.calls < 2 * cost_of_event;
    return function.label.is_c_or_cpp() && (is_short_and_frequent(totals) || is_wrapper);
  });
  std::stable_sort(hot.begin(), hot.end(),
                   [](const Function& a, const Function& b) { return a.totals.calls > b.totals.calls; });
  return hot;
}

void note_overhead(Report& report) {
  note_hot(report);
  note_hot_calls(report);
  note_pauses(report);
}

}  // namespace dft::report
