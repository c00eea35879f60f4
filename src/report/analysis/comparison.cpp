#include "report/analysis/comparison.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "report/analysis/report.h"
#include "support/text.h"

namespace dft::report {
namespace {

// One run's side of a list, by the key under which it meets the other run's.
struct Entry {
  std::string name;
  Cost cost{};
};
using Side = std::map<std::string, Entry>;

void add(Side& side, const std::string& key, const std::string& name, const Cost& cost) {
  side.try_emplace(key, Entry{name}).first->second.cost += cost;
}

Cost cost_of(const Totals& totals) {
  return {totals.calls, totals.exclusive, totals.bytes_read + totals.bytes_written};
}

Side comps_of(const Report& report) {
  Side side;
  for (const auto& [comp, totals] : report.by_comp) add(side, comp, comp, cost_of(totals));
  return side;
}

Side functions_of(const Report& report) {
  Side side;
  for (const auto& [label, totals] : report.functions) {
    const std::string name = label.qualified_name();
    add(side, name + '\n' + label.category + '\n' + label.source, name, cost_of(totals));
  }
  return side;
}

// Runs often write into folders of their own, so a file's name is enough where neither run has it
// in two folders.
std::set<std::string> names_in_several_folders(const Report& baseline, const Report& report) {
  std::set<std::string> repeated;
  for (const Report* run : {&baseline, &report}) {
    std::set<std::string> seen;
    for (const FileGroup& group : run->file_groups) {
      if (group.kind != FileKind::data) continue;
      const std::string name = numbered_pattern(file_name(group.sum.path));
      if (seen.count(name) != 0) repeated.insert(name);
      seen.insert(name);
    }
  }
  return repeated;
}

Side files_of(const Report& report, const std::set<std::string>& repeated_names) {
  Side side;
  for (const FileGroup& group : report.file_groups) {
    const File& files = group.sum;
    if (group.kind == FileKind::data) {
      const std::string name = numbered_pattern(file_name(files.path));
      add(side, repeated_names.count(name) != 0 ? numbered_pattern(files.path) : name, files.path,
          files.total_cost());
    } else {
      const std::string title = "(" + std::string(to_string(group.kind)) + " files)";
      add(side, title, title, files.total_cost());
    }
  }
  return side;
}

// Wrapper scripts and helpers would dilute the mean.
std::size_t processes_in(const Report& report) {
  return std::max<std::size_t>(comparable_processes(report.profile.processes).size(), 1);
}

std::vector<Change> changes(const Side& before, std::size_t processes_before, const Side& after,
                            std::size_t processes_after) {
  std::map<std::string, Change> by_key;
  for (const auto& [key, entry] : before) by_key[key] = {entry.name, entry.cost};
  for (const auto& [key, entry] : after) {
    by_key[key].name = entry.name;
    by_key[key].after = entry.cost;
  }
  std::vector<Change> list;
  list.reserve(by_key.size());
  for (auto& [key, change] : by_key) {
    change.before.time /= processes_before;
    change.after.time /= processes_after;
    list.push_back(std::move(change));
  }
  std::stable_sort(list.begin(), list.end(), [](const Change& a, const Change& b) {
    return std::abs(a.time_change()) > std::abs(b.time_change());
  });
  return list;
}

}  // namespace

Comparison compare(const Report& baseline, const Report& report) {
  const std::size_t before = processes_in(baseline);
  const std::size_t after = processes_in(report);
  const std::set<std::string> repeated_names = names_in_several_folders(baseline, report);
  return {
      baseline.shown,
      baseline.verdict,
      baseline.complete(),
      changes(comps_of(baseline), before, comps_of(report), after),
      changes(functions_of(baseline), before, functions_of(report), after),
      changes(files_of(baseline, repeated_names), before, files_of(report, repeated_names), after)};
}

}  // namespace dft::report
