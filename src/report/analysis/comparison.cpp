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

// The libraries are one row, and so are the system's files.
std::vector<Change> changes_by_file(const Report& baseline, const Report& report) {
  std::vector<Change> changes = changes_by_data_file(baseline, report);
  for (const FileKind kind : {FileKind::library, FileKind::system}) {
    const Change change{fmt::format("({} files)", to_string(kind)),
                        sum_of_kind(baseline.file_groups, kind).total_cost(),
                        sum_of_kind(report.file_groups, kind).total_cost()};
    if (change.before.calls + change.after.calls != 0) changes.push_back(change);
  }
  return changes;
}

// Wrapper scripts and helpers would dilute the mean, so they are not counted.
std::size_t processes_in(const Report& run) {
  return std::max<std::size_t>(comparable_processes(run.profile.processes).size(), 1);
}

// Turns the times into means over each run's processes, and puts the largest change first.
void average_and_sort(std::vector<Change>& changes, const Report& baseline, const Report& report) {
  const std::size_t processes_before = processes_in(baseline);
  const std::size_t processes_after = processes_in(report);
  for (Change& change : changes) {
    change.before.time /= processes_before;
    change.after.time /= processes_after;
  }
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
  for (auto* changes : {&comparison.by_comp, &comparison.by_function, &comparison.by_file}) {
    average_and_sort(*changes, baseline, report);
  }
  return comparison;
}

}  // namespace dft::report
