#include "report/analysis/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <tuple>

#include "report/analysis/report.h"
#include "report/profile/file_patterns.h"
#include "support/text.h"
#include "support/units.h"

namespace dft::report {
namespace {

Cost cost_of(const Totals& totals) {
  return {totals.calls, totals.exclusive, totals.bytes_read + totals.bytes_written};
}

// Each run, with the member of a Change that is its own.
using RunSides = std::vector<std::pair<const Report*, Cost Change::*>>;

template <typename Key>
std::vector<Change> values_of(std::map<Key, Change> by_key) {
  std::vector<Change> changes;
  changes.reserve(by_key.size());
  for (auto& [key, change] : by_key) changes.push_back(std::move(change));
  return changes;
}

std::vector<Change> changes_by_comp(const RunSides& runs) {
  std::map<std::string, Change> by_comp;
  for (const auto& [run, side] : runs) {
    for (const auto& [comp, totals] : run->by_comp) {
      by_comp[comp].name = comp;
      by_comp[comp].*side += cost_of(totals);
    }
  }
  return values_of(std::move(by_comp));
}

// A function's comp is not part of its identity, since that may have changed between the runs.
std::vector<Change> changes_by_function(const RunSides& runs) {
  std::map<std::tuple<std::string, std::string, std::string>, Change> by_function;
  for (const auto& [run, side] : runs) {
    for (const auto& [label, totals] : run->functions) {
      Change& change = by_function[{label.qualified_name(), label.category, label.source}];
      change.name = label.qualified_name();
      change.*side += cost_of(totals);
    }
  }
  return values_of(std::move(by_function));
}

// The last parts of a path, with its numbers left out: "step*/out.h*".
std::string last_parts_of(const std::string& path, std::size_t parts) {
  std::size_t start = path.size();
  for (std::size_t count = 0; count < parts; ++count) {
    if (start == 0 || start == std::string::npos) break;
    start = path.rfind('/', start - 1);
  }
  return numbered_pattern(start == std::string::npos ? path : path.substr(start + 1));
}

// Whether the group was read, written or both. Nothing if it moved no bytes.
std::optional<std::string> role_of(const FileGroup& group) {
  const bool was_read = group.sum.cost(any_read).bytes != 0;
  const bool was_written = group.sum.cost(any_write).bytes != 0;
  if (was_read && was_written) return "both";
  if (was_read) return "input";
  if (was_written) return "output";
  return std::nullopt;
}

// Finds for each group of data files in one run the group that stands for it in the other.
class FilePairing {
 public:
  // Nothing means that the group cannot be paired by this key.
  using KeyOf = std::function<std::optional<std::string>(const FileGroup&)>;

  FilePairing(const Report& baseline, const Report& report)
      : before_(data_groups_of(baseline)), after_(data_groups_of(report)) {}

  // Of the groups that are not yet paired, pairs those whose key occurs once in each run.
  void pair_by(const KeyOf& key_of) {
    std::map<std::string, std::pair<Groups, Groups>> by_key;
    Groups before_left;
    Groups after_left;
    for (const FileGroup* group : before_) {
      const std::optional<std::string> key = key_of(*group);
      Groups& list = key ? by_key[*key].first : before_left;
      list.push_back(group);
    }
    for (const FileGroup* group : after_) {
      const std::optional<std::string> key = key_of(*group);
      Groups& list = key ? by_key[*key].second : after_left;
      list.push_back(group);
    }
    for (const auto& [key, groups] : by_key) {
      const auto& [before, after] = groups;
      if (before.size() == 1 && after.size() == 1) {
        const File& was = before.front()->sum;
        const File& is = after.front()->sum;
        pairs_.push_back({is.path, was.total_cost(), is.total_cost(), was.path});
      } else {
        before_left.insert(before_left.end(), before.begin(), before.end());
        after_left.insert(after_left.end(), after.begin(), after.end());
      }
    }
    before_ = std::move(before_left);
    after_ = std::move(after_left);
  }

  // The pairs, and then the groups that only one run has.
  std::vector<Change> changes() const {
    std::vector<Change> changes = pairs_;
    for (const FileGroup* group : before_) {
      changes.push_back({group->sum.path, group->sum.total_cost(), {}});
    }
    for (const FileGroup* group : after_) {
      changes.push_back({group->sum.path, {}, group->sum.total_cost()});
    }
    return changes;
  }

 private:
  using Groups = std::vector<const FileGroup*>;

  static Groups data_groups_of(const Report& run) {
    Groups groups;
    for (const FileGroup& group : run.file_groups) {
      if (group.kind == FileKind::data) groups.push_back(&group);
    }
    return groups;
  }

  Groups before_;
  Groups after_;
  std::vector<Change> pairs_;
};

bool has_one_data_file(const Report& run) {
  const auto moved_data = [](const FileGroup& group) {
    return group.kind == FileKind::data && role_of(group).has_value();
  };
  return std::count_if(run.file_groups.begin(), run.file_groups.end(), moved_data) == 1;
}

std::vector<Change> changes_by_data_file(const Report& baseline, const Report& report) {
  FilePairing pairing(baseline, report);

  // Runs often work in folders of their own, so the longest end that two paths share pairs them.
  constexpr std::size_t whole_path = std::string::npos;
  for (const std::size_t parts : std::vector<std::size_t>{whole_path, 6, 5, 4, 3, 2, 1}) {
    pairing.pair_by([parts](const FileGroup& group) {
      return fmt::format("{} {}", to_string(group.type), last_parts_of(group.sum.path, parts));
    });
  }

  // What is left has another name in the other run, if it is there at all.
  pairing.pair_by([](const FileGroup& group) -> std::optional<std::string> {
    const std::optional<std::string> role = role_of(group);
    if (!role) return std::nullopt;
    return *role + std::filesystem::path(group.sum.path).extension().string();
  });
  pairing.pair_by(role_of);
  if (has_one_data_file(baseline) && has_one_data_file(report)) {
    pairing.pair_by([](const FileGroup& group) -> std::optional<std::string> {
      if (!role_of(group)) return std::nullopt;
      return "any role";
    });
  }
  return pairing.changes();
}

// Thousands of files whose names have no pattern would each be a row, and hide what they cost
// together. So in a long list, those with little of the time become one row.
std::vector<Change> with_minor_paths_pooled(std::vector<Change> changes) {
  constexpr std::size_t most_rows = 100;
  if (changes.size() <= most_rows) return changes;
  const auto time_in_both = [](const Change& each) { return each.before.time + each.after.time; };
  Nanoseconds all_time = 0;
  for (const Change& change : changes) all_time += time_in_both(change);

  std::vector<Change> rows;
  Change pool;
  for (Change& change : changes) {
    if (time_in_both(change) > all_time / most_rows) {
      rows.push_back(std::move(change));
    } else {
      pool.before += change.before;
      pool.after += change.after;
    }
  }
  pool.name = fmt::format("({})", counted(changes.size() - rows.size(), "other path"));
  rows.push_back(std::move(pool));
  return rows;
}

// The libraries are one row, and so are the system's files.
std::vector<Change> changes_by_file(const Report& baseline, const Report& report) {
  std::vector<Change> changes = with_minor_paths_pooled(changes_by_data_file(baseline, report));
  for (const FileKind kind : {FileKind::library, FileKind::system}) {
    const Change change{fmt::format("({} files)", to_string(kind)),
                        sum_of_kind(baseline.file_groups, kind).total_cost(),
                        sum_of_kind(report.file_groups, kind).total_cost()};
    if (change.before.calls + change.after.calls != 0) changes.push_back(change);
  }
  return changes;
}

// How many processes shared the run's work as equals. Wrapper scripts and helpers would dilute a
// mean, so they are not counted. Nothing if such other processes did much of the work.
std::optional<std::size_t> equal_workers_in(const Report& run) {
  constexpr double least_share = 0.9;
  const auto busy_time = [](const ProcessProfile& process) {
    return process.wall_time() - time_of(process.by_comp, comp::waiting);
  };
  Nanoseconds of_all = 0;
  for (const ProcessProfile& process : run.profile.processes) of_all += busy_time(process);
  const ProcessSelection workers = comparable_processes(run.profile.processes);
  Nanoseconds of_workers = 0;
  for (const ProcessProfile* process : workers) of_workers += busy_time(*process);
  if (ratio_of(of_workers, of_all) < least_share) return std::nullopt;
  return workers.size();
}

void divide_times(std::vector<Change>& changes, std::size_t before, std::size_t after) {
  for (Change& change : changes) {
    change.before.time /= before;
    change.after.time /= after;
  }
}

void put_largest_first(std::vector<Change>& changes) {
  std::stable_sort(changes.begin(), changes.end(), [](const Change& a, const Change& b) {
    return std::abs(a.time_change()) > std::abs(b.time_change());
  });
}

}  // namespace

Comparison compare(const Report& baseline, const Report& report) {
  const RunSides runs{{&baseline, &Change::before}, {&report, &Change::after}};
  Comparison comparison{baseline.shown, baseline.verdict, baseline.complete()};
  comparison.by_comp = changes_by_comp(runs);
  comparison.by_function = changes_by_function(runs);
  comparison.by_file = changes_by_file(baseline, report);
  const std::optional<std::size_t> workers_before = equal_workers_in(baseline);
  const std::optional<std::size_t> workers_after = equal_workers_in(report);
  comparison.times_are_means = workers_before && workers_after;
  for (auto* changes : {&comparison.by_comp, &comparison.by_function, &comparison.by_file}) {
    if (workers_before && workers_after) divide_times(*changes, *workers_before, *workers_after);
    put_largest_first(*changes);
  }
  return comparison;
}

}  // namespace dft::report
