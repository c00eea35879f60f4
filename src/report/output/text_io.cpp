// The text report's sections about I/O: findings, files, request sizes, phases and the comparison
// with a baseline.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/output/screen.h"
#include "report/units.h"
#include "support/text.h"

namespace dft::report {
namespace {

// Unless the screen shows everything, a long path loses its first folders.
std::string path_cell(const std::string& path, const Screen& screen) {
  constexpr std::size_t longest = 36;
  if (screen.shows_everything() || path.size() <= longest) return path;
  const std::size_t slash = std::min(path.find('/', path.size() - longest), path.rfind('/'));
  return slash == std::string::npos || slash == 0 ? path : "..." + path.substr(slash);
}

std::string sharing_cell(const FileGroup& group) {
  std::string files = group.sum.count == 1 ? "" : counted(group.sum.count, "file");
  switch (group.sharing) {
    case Sharing::shared:
      return fmt::format("{}shared by {}", files.empty() ? "" : files + ", ",
                         grouped(group.processes));
    case Sharing::per_process:
      return files + (group.sum.count == group.processes ? ", one each" : ", not shared");
    case Sharing::single:
      break;
  }
  return files;
}

std::string functions_cell(const Report& report, const File& file, const Screen& screen) {
  std::vector<std::string> names;
  for (const auto& [function, cost] : cost_by_function(file)) {
    if (function != CallTree::no_function) names.push_back(report.function_name(function));
  }
  const std::size_t all = names.size();
  names.resize(screen.rows(1, all));
  return fmt::format("{}{}", fmt::join(names, ", "),
                     all > names.size() ? fmt::format(" +{}", all - names.size()) : "");
}

std::vector<std::string> file_cells(const File& file) {
  const Cost read = file.cost(any_read);
  const Cost written = file.cost(any_write);
  return {bytes_cell(read.bytes), bytes_cell(written.bytes), grouped(read.calls + written.calls),
          grouped(file.cost(any_metadata).calls), duration_text(file.total_cost().time)};
}

std::string signed_duration_text(double change) {
  return (change < 0 ? "-" : "+") + duration_text(rounded(std::abs(change)));
}

// "1,024 -> 16", or the one value if they are equal.
std::string pair_cell(const std::string& before, const std::string& after) {
  return before == after ? after : before + " -> " + after;
}

void write_changes(const char* title, const char* subject, const std::vector<Change>& changes,
                   std::size_t usual_rows, Screen& screen) {
  if (changes.empty()) return;
  screen.section(title);
  Table table({Column::right("change"), Column::right("baseline"), Column::right("this run"),
               Column::right("calls"), Column::right("bytes"), Column::left(subject)},
              Screen::indent);
  const std::size_t shown = screen.rows(usual_rows, changes.size());
  for (std::size_t index = 0; index < shown; ++index) {
    const auto& [name, before, after] = changes[index];
    table.add_row(
        {signed_duration_text(changes[index].time_change()), duration_text(before.time),
         duration_text(after.time), pair_cell(grouped(before.calls), grouped(after.calls)),
         pair_cell(bytes_cell(before.bytes), bytes_cell(after.bytes)), path_cell(name, screen)});
  }
  screen.table(table, changes.size() - shown);
}

}  // namespace

void write_findings(const Report& report, Screen& screen) {
  if (report.findings.empty()) return;
  const auto has_function = [](const Finding& finding) {
    return finding.function != CallTree::no_function;
  };
  const bool could_place =
      !report.coverage && std::any_of(report.findings.begin(), report.findings.end(), has_function);
  screen.section("Findings", could_place ? "--source DIR adds each function's file and line" : "");
  for (const Finding& finding : report.findings) {
    std::string where =
        has_function(finding) ? " in " + report.function_name(finding.function) : "";
    if (finding.place) where += fmt::format(" ({}:{})", finding.place->file, finding.place->line);
    screen.line(fmt::format("{}{}: {}, {} of the run", finding.name, where,
                            duration_text(finding.cost),
                            percent_text(ratio_of(finding.cost, report.shown.duration()))));
    screen.line(fmt::format("  {}{}",
                            finding.path.empty() ? "" : path_cell(finding.path, screen) + ": ",
                            finding.message));
    screen.line(fmt::format("  try: {}", finding.help));
  }
}

void write_files(const Report& report, Screen& screen) {
  const auto& groups = report.file_groups;
  if (groups.empty()) return;
  screen.section("Files");
  Table table({Column::right("read"), Column::right("written"), Column::right("requests"),
               Column::right("metadata"), Column::right("time"), Column::right("bandwidth"),
               Column::left("file"), Column::left(), Column::left("function")},
              Screen::indent);
  std::vector<const FileGroup*> listed;
  File others;
  for (const FileGroup& group : groups) {
    if (screen.shows_everything() || is_prominent(group, report.in_io_calls)) {
      listed.push_back(&group);
    } else {
      others.count += group.sum.count;
      others.add_calls(group.sum);
    }
  }
  const std::size_t shown = screen.rows(4, listed.size());
  for (std::size_t index = 0; index < shown; ++index) {
    const FileGroup& group = *listed[index];
    std::vector<std::string> cells = file_cells(group.sum);
    append(cells, {group.bandwidth() > 0 ? bandwidth_text(group.bandwidth()) : "-",
                   path_cell(group.sum.path, screen), sharing_cell(group),
                   functions_cell(report, group.sum, screen)});
    table.add_row({cells.begin(), cells.end()});
  }
  if (others.count != 0) {
    std::vector<std::string> cells = file_cells(others);
    append(cells, {"", "(libraries, system, other)", counted(others.count, "file")});
    table.add_row({cells.begin(), cells.end()});
  }
  screen.table(table, listed.size() - shown);
}

void write_request_sizes(const Report& report, Screen& screen) {
  const File data = sum_of_kind(report.file_groups, FileKind::data);
  std::vector<std::size_t> buckets;
  std::vector<Column> columns{Column::left()};
  for (std::size_t bucket = 0; bucket < size_buckets.size(); ++bucket) {
    if (data.reads.by_size[bucket] == 0 && data.writes.by_size[bucket] == 0) continue;
    buckets.push_back(bucket);
    columns.push_back(Column::right(std::string(size_buckets[bucket].name)));
  }
  if (buckets.empty()) return;
  if (data.reads.of_known_order + data.writes.of_known_order != 0)
    columns.push_back(Column::right("sequential"));

  screen.section("Request sizes", "in bytes, on data files");
  Table table(columns, Screen::indent);
  for (const auto& [title, requests] :
       {std::pair("reads", data.reads), std::pair("writes", data.writes)}) {
    if (requests.by_size == Requests().by_size) continue;
    std::vector<std::string> cells{title};
    for (const std::size_t bucket : buckets) {
      cells.push_back(requests.by_size[bucket] == 0 ? "-" : grouped(requests.by_size[bucket]));
    }
    cells.push_back(percent_text(ratio_of(requests.sequential, requests.of_known_order)));
    table.add_row({cells.begin(), cells.end()});
  }
  screen.table(table);
}

void write_phases(const Report& report, Screen& screen) {
  if (report.timeline.phases.size() < 2) return;
  screen.section("Phases");
  Table table({Column::right("start"), Column::right("duration"), Column::right("read"),
               Column::right("written"), Column::right("bandwidth"), Column::left("phase")},
              Screen::indent);
  for (const RunPhase& phase : report.timeline.phases) {
    table.add_row({duration_text(phase.start), duration_text(phase.duration),
                   bytes_cell(phase.bytes_read), bytes_cell(phase.bytes_written),
                   phase.bandwidth() > 0 ? bandwidth_text(phase.bandwidth()) : "-",
                   std::string(to_string(phase.kind))});
  }
  screen.table(table);
}

void write_comparison(const Report& report, const Comparison& comparison, Screen& screen) {
  const Nanoseconds before = comparison.baseline.duration();
  const Nanoseconds after = report.shown.duration();
  screen.section(
      "Against the baseline",
      fmt::format("{} -> {} ({}, {:.2f}x)", duration_text(before), duration_text(after),
                  signed_duration_text(static_cast<double>(after) - static_cast<double>(before)),
                  ratio_of(after, before)));
  screen.line(fmt::format("{}: {}", comparison.verdict, describe(comparison.baseline)));
  std::vector<std::string> parts;
  for (const Change& change : comparison.by_comp) {
    if (change.time_change() != 0)
      parts.push_back(change.name + " " + signed_duration_text(change.time_change()));
  }
  if (!parts.empty()) screen.line(fmt::format("by comp: {}", fmt::join(parts, ", ")));
  screen.remark("these times are means over the processes; a function's is its exclusive time");
  write_changes("Changes by function", "function", comparison.by_function, 10, screen);
  write_changes("Changes by file", "file", comparison.by_file, 5, screen);
}

}  // namespace dft::report
