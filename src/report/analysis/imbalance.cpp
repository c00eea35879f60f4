#include "report/analysis/imbalance.h"

#include <algorithm>
#include <map>
#include <string_view>

namespace dft::report {
namespace {

Imbalance imbalance_of(const Quantity& quantity, const ProcessSelection& processes) {
  Imbalance imbalance{quantity, quantity.amount_in(*processes.front())};
  double sum = 0;
  for (const ProcessProfile* process : processes) {
    const std::uint64_t amount = quantity.amount_in(*process);
    if (amount > imbalance.most) {
      imbalance.most = amount;
      imbalance.most_in = process->summary.label();
    }
    imbalance.least = std::min(imbalance.least, amount);
    sum += static_cast<double>(amount);
  }
  imbalance.mean = sum / static_cast<double>(processes.size());
  return imbalance;
}

}  // namespace

ProcessSelection comparable_processes(const std::vector<ProcessProfile>& processes) {
  struct Program {
    ProcessSelection processes;
    std::uint64_t events = 0;
  };
  const auto has_rank = [](const ProcessProfile& each) { return each.summary.rank.has_value(); };
  const bool ranks_are_recorded = std::any_of(processes.begin(), processes.end(), has_rank);
  std::map<std::pair<std::string_view, std::string_view>, Program> by_job_and_name;
  for (const ProcessProfile& process : processes) {
    const trace::Process& summary = process.summary;
    if (summary.state != trace::State::whole || summary.forked) continue;
    if (ranks_are_recorded && !summary.rank) continue;
    Program& program = by_job_and_name[{summary.job, summary.program}];
    program.processes.push_back(&process);
    program.events += summary.events;
  }
  const auto busiest = std::max_element(
      by_job_and_name.begin(), by_job_and_name.end(),
      [](const auto& a, const auto& b) { return a.second.events < b.second.events; });
  return busiest != by_job_and_name.end() ? busiest->second.processes : ProcessSelection();
}

std::string Quantity::name() const {
  if (kind == Kind::time_in_io_calls) return "in I/O calls";
  if (kind == Kind::bytes_read) return "bytes read";
  if (kind == Kind::bytes_written) return "bytes written";
  return comp;
}

std::uint64_t Quantity::amount_in(const ProcessProfile& process) const {
  if (kind == Kind::time_in_io_calls) return process.in_io_calls;
  if (kind == Kind::bytes_read) return process.bytes_read;
  if (kind == Kind::bytes_written) return process.bytes_written;
  return time_of(process.by_comp, comp);
}

std::vector<Imbalance> find_imbalances(const ProcessSelection& processes,
                                       const std::vector<std::string>& comps) {
  if (processes.size() < 2) return {};
  using Kind = Quantity::Kind;
  std::vector<Quantity> quantities;
  quantities.reserve(comps.size());
  for (const std::string& comp : comps) quantities.push_back({Kind::time_in_comp, comp});
  for (const Kind kind : {Kind::time_in_io_calls, Kind::bytes_read, Kind::bytes_written}) {
    quantities.push_back({kind});
  }

  std::vector<Imbalance> found;
  for (const Quantity& quantity : quantities) {
    Imbalance imbalance = imbalance_of(quantity, processes);
    if (imbalance.most != 0) found.push_back(std::move(imbalance));
  }
  return found;
}

std::vector<std::pair<LabelId, Team>> teams_by_time_lost(const Profile& profile) {
  std::vector<std::pair<LabelId, Team>> teams(profile.teams.begin(), profile.teams.end());
  const auto time_lost = [](const Team& team) { return team.most_work - team.mean_work; };
  std::stable_sort(teams.begin(), teams.end(), [&time_lost](const auto& a, const auto& b) {
    return time_lost(a.second) > time_lost(b.second);
  });
  return teams;
}

}  // namespace dft::report
