#include "report/analysis/file_groups.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "report/profile/file_patterns.h"
#include "support/units.h"

namespace dft::report {
namespace {

// By FileId: the name under which each file is grouped.
using GroupingNames = std::vector<std::string>;

// A data file that no other shares a numbered pattern with may have a temporary name.
GroupingNames grouping_names(const FileTable& table) {
  GroupingNames names;
  std::map<std::string, std::vector<FileId>> data_by_pattern;
  for (FileId id = 0; id < table.files().size(); ++id) {
    const File& file = table[id];
    names.push_back(file.path);
    if (file.kind() == FileKind::data) data_by_pattern[numbered_pattern(file.path)].push_back(id);
  }
  std::vector<FileId> lone_files;
  std::vector<std::string> lone_names;
  for (const auto& [pattern, ids] : data_by_pattern) {
    if (ids.size() != 1) continue;
    lone_files.push_back(ids.front());
    lone_names.push_back(names[ids.front()]);
  }
  mask_temporary_names(lone_names);
  for (std::size_t index = 0; index < lone_files.size(); ++index) {
    names[lone_files[index]] = std::move(lone_names[index]);
  }
  return names;
}

File sum_of_files(const FileTable& table, const std::vector<FileId>& members, std::string path) {
  File sum{std::move(path)};
  for (const FileId id : members) {
    const File& file = table[id];
    sum.count += file.count;
    sum.busy_time += file.busy_time;
    sum.most_time = std::max(sum.most_time, file.most_time);
    sum.add_calls(file);
  }
  return sum;
}

// A process that only looks at another's file, as with stat, does not share it.
void find_sharing(const FileTable& table, FileGroup& group) {
  const bool has_transfers = group.sum.cost(any_transfer).calls != 0;
  std::set<std::uint64_t> known_processes;
  for (const FileId id : group.members) {
    const File& file = table[id];
    const std::uint64_t users = has_transfers ? file.transferring_processes : file.processes;
    if (users != 0) known_processes.insert(file.some_process);
    if (users > file.count) group.sharing = Sharing::shared;
    group.processes = std::max<std::uint64_t>({group.processes, users, known_processes.size()});
  }
  if (group.sharing != Sharing::shared && group.processes > 1) group.sharing = Sharing::per_process;
}

FileGroup make_group(const FileTable& table, std::vector<FileId> members, std::string path) {
  const File& first = table[members.front()];
  FileGroup group{sum_of_files(table, members, std::move(path)), first.kind(), first.type()};
  group.members = std::move(members);
  find_sharing(table, group);
  return group;
}

}  // namespace

std::string_view to_string(Sharing sharing) {
  if (sharing == Sharing::single) return "single";
  return sharing == Sharing::shared ? "shared" : "per-process";
}

Nanoseconds FileGroup::wall_time(OperationSet operations) const {
  const Nanoseconds slowest = std::max(sum.most_time, sum.busy_time / processes);
  const double share = ratio_of(sum.cost(operations).time, sum.total_cost().time);
  return rounded(static_cast<double>(slowest) * share);
}

double FileGroup::bandwidth() const {
  return per_second(sum.total_cost().bytes, wall_time(any_operation));
}

FileGroup group_of(const FileTable& table, FileId file) {
  return make_group(table, {file}, table[file].path);
}

std::vector<FileGroup> group_files(const FileTable& table) {
  const GroupingNames names = grouping_names(table);
  std::map<std::tuple<FileKind, PathType, std::string>, std::vector<FileId>> members_by_key;
  for (FileId id = 0; id < table.files().size(); ++id) {
    const File& file = table[id];
    members_by_key[{file.kind(), file.type(), numbered_pattern(names[id])}].push_back(id);
  }
  std::vector<FileGroup> groups;
  groups.reserve(members_by_key.size());
  for (auto& [key, members] : members_by_key) {
    std::sort(members.begin(), members.end(),
              [&table](FileId a, FileId b) { return table[a].path < table[b].path; });
    std::string path = names[members.front()];
    for (const FileId id : members) path = common_pattern(path, names[id]);
    groups.push_back(make_group(table, std::move(members), std::move(path)));
  }
  std::stable_sort(groups.begin(), groups.end(), [](const FileGroup& a, const FileGroup& b) {
    return a.kind != b.kind ? a.kind < b.kind : a.sum.total_cost().time > b.sum.total_cost().time;
  });
  return groups;
}

bool is_prominent(const FileGroup& group, Nanoseconds io_time) {
  const Nanoseconds visible_time = io_time / 50;
  const Cost cost = group.sum.total_cost();
  return group.kind == FileKind::data && (cost.bytes != 0 || cost.time > visible_time);
}

File sum_of_kind(const std::vector<FileGroup>& groups, FileKind kind) {
  File sum;
  for (const FileGroup& group : groups) {
    if (group.kind != kind) continue;
    sum.count += group.sum.count;
    sum.add_calls(group.sum);
  }
  return sum;
}

std::vector<std::pair<LabelId, Cost>> cost_by_function(const File& file, OperationSet operations) {
  std::map<LabelId, Cost> sums;
  for (const auto& [key, cost] : file.costs) {
    const auto [function, operation] = key;
    if (operations.has(operation)) sums[function] += cost;
  }
  std::vector<std::pair<LabelId, Cost>> costs(sums.begin(), sums.end());
  std::stable_sort(costs.begin(), costs.end(),
                   [](const auto& a, const auto& b) { return a.second.time > b.second.time; });
  return costs;
}

}  // namespace dft::report
