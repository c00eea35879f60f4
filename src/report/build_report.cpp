#include "report/build_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "annotate/inventory.h"
#include "report/analysis/notes.h"
#include "report/analysis/reservations.h"
#include "support/text.h"
#include "trace/gaps.h"
#include "trace/ranks.h"
#include "trace/verdict.h"

namespace dft::report {
namespace {

std::vector<Run> runs_in(const Profile& profile) {
  std::vector<const trace::Process*> summaries;
  summaries.reserve(profile.processes.size());
  for (const ProcessProfile& process : profile.processes) summaries.push_back(&process.summary);
  return find_runs(summaries);
}

// Which traces belong together is known only once all of them are read and merged. Keeping each
// process's tree and files until then would cost far more than reading one run of several again.
void keep_only_shown_run(const Request& request, Report& report) {
  std::set<ProcessKey> members;
  for (const std::size_t member : report.shown.members) {
    members.insert(report.profile.processes[member].key());
  }
  // Free the first profile before the second one grows.
  report.profile = Profile();
  report.profile = read_profile(request.traces, members, request.progress);
}

void choose_run(const Request& request, Report& report) {
  const std::vector<Run>& runs = report.runs;
  if (runs.empty()) return;
  if (request.merge_runs) {
    report.shown = runs.front();
    for (std::size_t index = 1; index < runs.size(); ++index) report.shown.absorb(runs[index]);
    return;
  }
  const std::size_t number = request.run.value_or(runs.size());
  if (number == 0 || number > runs.size()) {
    throw InputError(DiagnosticId::usage, fmt::format("there is no run {}: the traces hold {}",
                                                      number, counted(runs.size(), "run")));
  }
  report.run_shown = number;
  report.shown = runs[number - 1];
  if (runs.size() > 1) keep_only_shown_run(request, report);
}

void judge_traces(const Request& request, Report& report) {
  std::vector<trace::Process> summaries = report.processes();
  // The report's lists name an empty file by its rank too, if that can be told.
  trace::identify_empty_files(summaries, request.ranks);
  for (std::size_t index = 0; index < summaries.size(); ++index) {
    report.profile.processes[index].summary = summaries[index];
  }
  const auto is_guarded = [](const trace::Process& process) { return process.guarded; };
  report.guarded = std::all_of(summaries.begin(), summaries.end(), is_guarded);
  report.bytes_are_lower_bound = trace::bytes_are_lower_bound(summaries);
  report.summary = trace::describe(summaries);
  report.diagnostics = trace::judge(std::move(summaries), {request.ranks});
}

// Processes without a rank come after the ranks, and last come those without even a pid.
void sort_by_rank(std::vector<ProcessProfile>& processes) {
  const auto order_of = [](const ProcessProfile& process) {
    const trace::Process& summary = process.summary;
    return std::tuple(!summary.rank, summary.rank, !summary.pid, std::string_view(summary.host),
                      summary.pid, summary.start, process.key());
  };
  std::sort(processes.begin(), processes.end(),
            [&order_of](const auto& a, const auto& b) { return order_of(a) < order_of(b); });
}

void sum_times(Report& report) {
  TimeSplit by_comp;
  for (const ProcessProfile& process : report.profile.processes) {
    report.wall_time += process.wall_time();
    report.in_io_calls += process.in_io_calls;
    report.overhead += process.summary.overhead;
    for (const auto& [comp, totals] : process.by_comp) by_comp[comp] += totals;
  }
  report.by_comp.assign(by_comp.begin(), by_comp.end());
  std::stable_sort(report.by_comp.begin(), report.by_comp.end(), [](const auto& a, const auto& b) {
    return a.second.exclusive > b.second.exclusive;
  });
}

std::vector<Imbalance> imbalances_of(const Report& report) {
  std::vector<std::string> comps;
  comps.reserve(report.by_comp.size());
  for (const auto& [comp, totals] : report.by_comp) comps.push_back(comp);
  return find_imbalances(comparable_processes(report.profile.processes), comps);
}

void add_coverage(const std::vector<Annotation>& written, const Request& request, Report& report) {
  Coverage coverage = match_annotations(written, report.functions);
  // The program was built with `dft-cc --annotate` if that explains more of its spans.
  if (!coverage.not_in_source.empty() && request.implied_annotations) {
    Coverage wider =
        match_annotations(with_implied(written, request.implied_annotations()), report.functions);
    if (wider.not_in_source.size() < coverage.not_in_source.size()) coverage = std::move(wider);
  }
  std::set<std::string> executables;
  for (const ProcessProfile& process : report.profile.processes) {
    if (process.summary.application_events != 0) executables.insert(process.executable);
  }
  coverage = within_programs(coverage, report.functions, executables);

  for (Finding& finding : report.findings) {
    finding.place = place_of(coverage, report.profile.tree.label(finding.function));
  }
  report.coverage = std::move(coverage);
}

}  // namespace

void add_sources(const std::vector<std::string>& sources, Request& request) {
  if (sources.empty()) return;
  const std::vector<std::filesystem::path> paths(sources.begin(), sources.end());
  request.annotations = annotations_of(annotate::inventory(paths));
  request.implied_annotations = [paths] {
    return annotations_of(annotate::inventory_as_compiled(paths));
  };
}

Report build_report(const Request& request) {
  Report report;
  report.profile = read_profile(request.traces, request.progress);
  report.runs = runs_in(report.profile);
  choose_run(request, report);
  judge_traces(request, report);
  sort_by_rank(report.profile.processes);

  const Profile& profile = report.profile;
  sum_times(report);
  report.imbalances = imbalances_of(report);
  report.functions = totals_by_function(profile.tree);
  report.unannotated_io = totals_by_function(profile.unannotated_io);
  report.file_groups = group_files(profile.files);
  report.timeline = make_timeline(profile.processes, report.shown.start, report.shown.end);
  report.findings = find_patterns(profile, report.file_groups, report.shown.duration());
  if (request.annotations) add_coverage(*request.annotations, request, report);

  const bool chose_run = request.run.has_value() || request.merge_runs;
  add_notes({chose_run, request.ranks}, report);
  report.verdict = verdict_of(report);
  report.remarks_on_time = remarks_on_time(report);
  return report;
}

}  // namespace dft::report
