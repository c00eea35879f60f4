#include "report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "report/findings.h"
#include "report/lost_callers.h"
#include "report/overhead.h"
#include "support/parallel.h"
#include "support/text.h"
#include "trace/peers.h"
#include "trace/verdict.h"

namespace dft::report {
namespace {

std::vector<Profile> read_profiles(const Request& request) {
  std::vector<std::vector<Profile>> by_file(request.traces.size());
  const trace::ReadOptions options{trace::threads_for_each(by_file.size()), request.progress};
  parallel_for(by_file.size(),
               [&](std::size_t index, std::size_t) { by_file[index] = profile_file(request.traces[index], options); });
  std::vector<Profile> profiles;
  for (auto& some : by_file) std::move(some.begin(), some.end(), std::back_inserter(profiles));
  return profiles;
}

void choose_run(const Request& request, const std::vector<Profile>& profiles, Report& report) {
  std::vector<const trace::Process*> processes;
  processes.reserve(profiles.size());
  for (const Profile& profile : profiles) processes.push_back(&profile.process);
  report.runs = find_runs(processes);
  if (report.runs.empty()) return;
  for (Run& run : report.runs) {
    std::vector<trace::Process> members;
    members.reserve(run.members.size());
    for (const auto member : run.members) members.push_back(*processes[member]);
    run.complete = !has_error(trace::judge(std::move(members)));
  }

  if (request.merge_runs) {
    report.shown = report.runs.front();
    for (auto run = report.runs.begin() + 1; run != report.runs.end(); ++run) {
      append(report.shown.members, run->members);
      report.shown.end = std::max(report.shown.end, run->end);
    }
  } else {
    const std::size_t number = request.run.value_or(report.runs.size());
    if (number == 0 || number > report.runs.size()) {
      throw InputError(
          "usage", fmt::format("there is no run {}: the traces hold {}", number, counted(report.runs.size(), "run")));
    }
    report.run_shown = number;
    report.shown = report.runs[number - 1];
  }
}

void add_ranks(const std::vector<const Profile*>& profiles, const std::vector<trace::Process>& processes,
               Report& report) {
  for (std::size_t index = 0; index < profiles.size(); ++index) {
    const Profile& profile = *profiles[index];
    Rank rank{processes[index], profile.index_in_file, profile.threads, totals_by_comp(profile.tree)};
    for (const auto& [comp, totals] : rank.by_comp) rank.all += totals;
    for (const Node& node : profile.tree.nodes()) {
      if (trace::is_io(profile.tree.label(node).layer)) rank.in_io_calls += node.totals.exclusive;
    }
    report.in_io_calls += rank.in_io_calls;
    report.ranks.push_back(std::move(rank));
  }
  const auto order = [](const trace::Process& process) {
    return std::tuple(!process.rank, process.rank, !process.pid, std::string_view(process.host), process.pid);
  };
  std::stable_sort(report.ranks.begin(), report.ranks.end(),
                   [&](const Rank& a, const Rank& b) { return order(a.process) < order(b.process); });
}

void add_coverage(const Request& request, Report& report) {
  if (!request.annotations) return;
  report.coverage = match_annotations(*request.annotations, report.functions);
  if (report.coverage->not_in_source.empty() || !request.implied_annotations) return;
  Coverage wider =
      match_annotations(with_implied(*request.annotations, request.implied_annotations()), report.functions);
  if (wider.not_in_source.size() < report.coverage->not_in_source.size()) report.coverage = std::move(wider);
}

void add_comps(Report& report) {
  const auto by_comp = totals_by_comp(report.tree);
  report.by_comp.assign(by_comp.begin(), by_comp.end());
  std::stable_sort(report.by_comp.begin(), report.by_comp.end(),
                   [](const auto& a, const auto& b) { return a.second.exclusive > b.second.exclusive; });
  std::vector<std::string> comps;
  for (const auto& [comp, totals] : report.by_comp) {
    comps.push_back(comp);
    report.all += totals;
  }
  report.imbalances = imbalances(report.ranks, comps);
}

}  // namespace

Report build_report(const Request& request) {
  const std::vector<Profile> profiles = read_profiles(request);
  Report report;
  choose_run(request, profiles, report);

  std::vector<const Profile*> shown;
  std::vector<trace::Process> processes;
  Oddities oddities;
  CallTree unannotated;
  for (const std::size_t member : report.shown.members) {
    const Profile& profile = *shown.emplace_back(&profiles[member]);
    processes.push_back(profile.process);
    report.tree.merge(profile.tree);
    oddities.merge(profile.oddities);
    if (profile.process.state == trace::State::whole) unannotated.merge(unannotated_io(profile.tree));
  }
  trace::identify_empty_files(processes, request.ranks);
  add_ranks(shown, processes, report);
  add_comps(report);
  report.functions = totals_by_function(report.tree);
  report.unannotated_io = totals_by_function(unannotated);
  report.hot = hot_functions(report.functions);
  add_coverage(request, report);

  report.summary = trace::describe(processes);
  report.diagnostics = trace::judge(std::move(processes), {request.ranks});
  if (auto lost = find_lost_callers(shown)) report.diagnostics.push_back(std::move(*lost));
  add_findings(request, oddities, report);
  report.verdict = verdict_of(report);
  return report;
}

}  // namespace dft::report
