#include "report/file_groups.h"

#include <algorithm>
#include <map>
#include <set>

#include "dftracer/launchers.h"
#include "report/units.h"
#include "support/text.h"

namespace dft::report {
namespace {

bool is_library(std::string_view path) {
  return ends_with(path, ".so") || contains(path, ".so.") || ends_with(path, ".py") ||
         contains(path, "/site-packages") || contains(path, "/dist-packages") ||
         contains(path, "/lib/python") ||
         starts_with_any(path, {"/usr/lib/", "/usr/lib64/", "/usr/local/lib/", "/lib/", "/lib64/"});
}

// An MPI library's scratch files, and its settings.
bool belongs_to_mpi(std::string_view path) {
  const WordList settings{"/.openmpi/", "/.pmix/", "/share/openmpi/", "/etc/openmpi"};
  return dftracer::is_launchers_scratch(path) ||
         std::any_of(settings.begin(), settings.end(),
                     [path](std::string_view part) { return contains(path, part); });
}

bool belongs_to_system(std::string_view path) {
  return starts_with_any(path, {"/etc/", "/usr/share/", "/usr/bin/", "/run/udev/", "/proc/",
                                "/sys/", "/dev/"}) &&
         !starts_with(path, "/dev/shm/");
}

FileGroup make_group(const FileTable& table, std::vector<FileId> members) {
  const File& first = table.files()[members.front()];
  FileGroup group{{first.path}, kind_of(first)};
  const bool any_transfer = std::any_of(members.begin(), members.end(), [&table](FileId id) {
    return table.files()[id].transferring != 0;
  });
  std::set<std::uint64_t> known_processes;
  for (const FileId id : members) {
    const File& file = table.files()[id];
    group.sum.path = common_pattern(group.sum.path, file.path);
    group.sum.count += file.count;
    group.sum.busy_time += file.busy_time;
    group.sum.most_time = std::max(group.sum.most_time, file.most_time);
    group.sum.add_calls(file);

    const std::uint64_t users = any_transfer ? file.transferring : file.processes;
    if (users != 0) known_processes.insert(file.some_process);
    if (users > file.count) group.sharing = Sharing::shared;
    group.processes = std::max<std::uint64_t>({group.processes, users, known_processes.size()});
  }
  if (group.sharing != Sharing::shared && group.processes > 1) group.sharing = Sharing::per_process;
  group.members = std::move(members);
  return group;
}

}  // namespace

FileKind kind_of(const File& file) {
  if (belongs_to_mpi(file.path)) return FileKind::system;
  if (contains(file.path, "/__pycache__")) return FileKind::library;
  // Whatever else a program writes is its data, as a library is to a linker.
  if (file.cost(any_write).bytes != 0) return FileKind::data;
  if (is_library(file.path)) return FileKind::library;
  return belongs_to_system(file.path) ? FileKind::system : FileKind::data;
}

std::string_view to_string(FileKind kind) {
  if (kind == FileKind::data) return "data";
  return kind == FileKind::library ? "library" : "system";
}

std::string_view to_string(Sharing sharing) {
  if (sharing == Sharing::single) return "single";
  return sharing == Sharing::shared ? "shared" : "per-process";
}

Nanoseconds FileGroup::wall_time(Operations operations) const {
  const Nanoseconds all = sum.total_cost().time;
  const Nanoseconds slowest = std::max(sum.most_time, sum.busy_time / processes);
  return rounded(static_cast<double>(slowest) * ratio_of(sum.cost(operations).time, all));
}

double FileGroup::bandwidth() const {
  return 1e9 * ratio_of(sum.total_cost().bytes, wall_time(any_operation));
}

bool is_prominent(const FileGroup& group, Nanoseconds io_time) {
  const Cost cost = group.sum.total_cost();
  return group.kind == FileKind::data && (cost.bytes != 0 || cost.time > io_time / 50);
}

FileGroup group_of(const FileTable& table, FileId file) { return make_group(table, {file}); }

std::vector<FileGroup> group_files(const FileTable& table) {
  std::map<std::pair<FileKind, std::string>, std::vector<FileId>> members_by_pattern;
  for (FileId id = 0; id < table.files().size(); ++id) {
    const File& file = table.files()[id];
    members_by_pattern[{kind_of(file), numbered_pattern(file.path)}].push_back(id);
  }
  std::vector<FileGroup> groups;
  groups.reserve(members_by_pattern.size());
  for (auto& [pattern, members] : members_by_pattern) {
    std::sort(members.begin(), members.end(), [&table](FileId a, FileId b) {
      return table.files()[a].path < table.files()[b].path;
    });
    groups.push_back(make_group(table, std::move(members)));
  }
  std::stable_sort(groups.begin(), groups.end(), [](const FileGroup& a, const FileGroup& b) {
    return a.kind != b.kind ? a.kind < b.kind : a.sum.total_cost().time > b.sum.total_cost().time;
  });
  return groups;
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

std::vector<std::pair<LabelId, Cost>> cost_by_function(const File& file, Operations operations) {
  std::map<LabelId, Cost> sums;
  for (const auto& [use, cost] : file.uses) {
    if (operations.has(use.second)) sums[use.first] += cost;
  }
  std::vector<std::pair<LabelId, Cost>> costs(sums.begin(), sums.end());
  std::stable_sort(costs.begin(), costs.end(),
                   [](const auto& a, const auto& b) { return a.second.time > b.second.time; });
  return costs;
}

}  // namespace dft::report
