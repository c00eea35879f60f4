#include "report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <numeric>
#include <set>
#include <tuple>

#include "report/notes.h"
#include "support/parallel.h"
#include "support/text.h"
#include "trace/gaps.h"
#include "trace/ranks.h"
#include "trace/verdict.h"

namespace dft::report {
namespace {

// A process by the index of its file in the request, and its index in that file.
using ProcessKey = std::pair<std::size_t, std::size_t>;

ProcessKey key_of(const Rank& rank) { return {rank.input, rank.index_in_file}; }

// Reads the files at `inputs`, and merges the processes that are `wanted`.
Profile read_profile(const Request& request, const std::vector<std::size_t>& inputs,
                     const std::function<bool(const ProcessKey&)>& wanted) {
  const trace::ReadOptions options{trace::threads_for_each(inputs.size()), request.progress};
  Profile merged;
  merged.ranks.reserve(inputs.size());
  std::mutex mutex;
  parallel_for(inputs.size(), [&](std::size_t index, std::size_t) {
    for (Profile& profile : profile_file(request.traces[inputs[index]], options)) {
      Rank& rank = profile.ranks.front();
      rank.input = inputs[index];
      if (!wanted(key_of(rank))) continue;
      const std::lock_guard lock(mutex);
      merged.merge(std::move(profile));
    }
  });
  std::sort(merged.ranks.begin(), merged.ranks.end(),
            [](const Rank& a, const Rank& b) { return key_of(a) < key_of(b); });
  return merged;
}

Profile read_all(const Request& request) {
  std::vector<std::size_t> inputs(request.traces.size());
  std::iota(inputs.begin(), inputs.end(), 0);
  return read_profile(request, inputs, [](const ProcessKey&) { return true; });
}

// Which traces belong together is known only once all are read and merged. Keeping each process's
// tree and files until then would cost far more than reading one run of several again.
void keep_only_shown_run(const Request& request, Report& report) {
  std::set<ProcessKey> members;
  std::set<std::size_t> inputs;
  for (const std::size_t member : report.shown.members) {
    members.insert(key_of(report.profile.ranks[member]));
    inputs.insert(report.profile.ranks[member].input);
  }
  report.profile = {};
  report.profile =
      read_profile(request, {inputs.begin(), inputs.end()},
                   [&members](const ProcessKey& key) { return members.count(key) != 0; });
}

std::vector<Run> runs_among(const std::vector<Rank>& ranks) {
  std::vector<const trace::Process*> processes;
  processes.reserve(ranks.size());
  for (const Rank& rank : ranks) processes.push_back(&rank.process);
  std::vector<Run> runs = find_runs(processes);
  for (Run& run : runs) {
    std::vector<trace::Process> members;
    members.reserve(run.members.size());
    for (const auto member : run.members) members.push_back(*processes[member]);
    run.complete = !has_error(trace::judge(std::move(members)));
  }
  return runs;
}

void choose_run(const Request& request, Report& report) {
  if (report.runs.empty()) return;
  if (request.merge_runs) {
    report.shown = report.runs.front();
    for (auto run = report.runs.begin() + 1; run != report.runs.end(); ++run) {
      append(report.shown.members, run->members);
      report.shown.end = std::max(report.shown.end, run->end);
    }
    return;
  }
  const std::size_t number = request.run.value_or(report.runs.size());
  if (number == 0 || number > report.runs.size()) {
    throw InputError(DiagnosticId::usage, fmt::format("there is no run {}: the traces hold {}",
                                                      number, counted(report.runs.size(), "run")));
  }
  report.run_shown = number;
  report.shown = report.runs[number - 1];
  if (report.runs.size() > 1) keep_only_shown_run(request, report);
}

// With the events of MPI, OpenMP and the like, so that the counts add up.
// Also gives an empty file its rank, where the other traces leave no doubt.
void judge_traces(const Request& request, Report& report) {
  std::vector<trace::Process> processes = report.processes();
  trace::identify_empty_files(processes, request.ranks);
  for (std::size_t index = 0; index < processes.size(); ++index)
    report.profile.ranks[index].process = processes[index];
  report.guarded =
      std::all_of(processes.begin(), processes.end(), std::mem_fn(&trace::Process::guarded));
  report.bytes_are_lower_bound = trace::bytes_are_lower_bound(processes);
  report.summary = trace::describe(processes);
  report.diagnostics = trace::judge(std::move(processes), {request.ranks});
}

void sort_ranks(std::vector<Rank>& ranks) {
  const auto order = [](const Rank& rank) {
    const trace::Process& process = rank.process;
    return std::tuple(!process.rank, process.rank, !process.pid, std::string_view(process.host),
                      process.pid, process.start, key_of(rank));
  };
  std::sort(ranks.begin(), ranks.end(),
            [&order](const Rank& a, const Rank& b) { return order(a) < order(b); });
}

void add_times(Report& report) {
  TimeSplit by_comp;
  for (const Rank& rank : report.profile.ranks) {
    report.wall_time += rank.wall_time();
    report.in_io_calls += rank.in_io_calls;
    report.overhead += rank.process.overhead;
    for (const auto& [comp, totals] : rank.by_comp) by_comp[comp] += totals;
  }
  report.by_comp.assign(by_comp.begin(), by_comp.end());
  std::stable_sort(report.by_comp.begin(), report.by_comp.end(), [](const auto& a, const auto& b) {
    return a.second.exclusive > b.second.exclusive;
  });
  std::vector<std::string> comps;
  comps.reserve(report.by_comp.size());
  for (const auto& [comp, totals] : report.by_comp) comps.push_back(comp);
  report.imbalances = imbalances(peers_among(report.profile.ranks), comps);
}

Coverage coverage_of(const Request& request, const std::vector<Annotation>& written,
                     const Report& report) {
  Coverage coverage = match_annotations(written, report.functions);
  if (!coverage.not_in_source.empty() && request.implied_annotations) {
    Coverage wider =
        match_annotations(with_implied(written, request.implied_annotations()), report.functions);
    if (wider.not_in_source.size() < coverage.not_in_source.size()) coverage = std::move(wider);
  }
  std::set<std::string> executables;
  for (const Rank& rank : report.profile.ranks) {
    if (rank.process.application_events != 0) executables.insert(rank.executable);
  }
  return within_programs(coverage, report.functions, executables);
}

}  // namespace

std::string Report::function_name(LabelId function) const {
  return function == CallTree::no_function ? "" : profile.tree.label(function).qualified_name();
}

std::vector<trace::Process> Report::processes() const {
  std::vector<trace::Process> all;
  all.reserve(profile.ranks.size());
  for (const Rank& rank : profile.ranks) all.push_back(rank.process);
  return all;
}

Report build_report(const Request& request) {
  Report report;
  report.profile = read_all(request);
  report.runs = runs_among(report.profile.ranks);
  choose_run(request, report);
  judge_traces(request, report);
  sort_ranks(report.profile.ranks);

  add_times(report);
  report.functions = totals_by_function(report.profile.tree);
  report.unannotated_io = totals_by_function(report.profile.unannotated_io);
  report.file_groups = group_files(report.profile.files);
  report.timeline = make_timeline(report.profile.ranks, report.shown.start, report.shown.end);
  if (request.annotations) report.coverage = coverage_of(request, *request.annotations, report);
  report.findings = find_patterns(report);

  add_notes(request, report);
  report.verdict = verdict_of(report);
  return report;
}

}  // namespace dft::report
