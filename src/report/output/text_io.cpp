#include "report/output/text_io.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "support/text.h"
#include "support/units.h"

namespace dft::report {
namespace {

// For one screen, a long path loses its first folders.
std::string path_cell(const std::string& path, const TextWriter& out) {
  constexpr std::size_t longest = 36;
  if (out.shows_every_row() || path.size() <= longest) return path;
  const std::size_t slash = std::min(path.find('/', path.size() - longest), path.rfind('/'));
  return slash == std::string::npos || slash == 0 ? path : "..." + path.substr(slash);
}

// "4 files, one each", "shared by 4", "1 folder"
std::string sharing_cell(const FileGroup& group) {
  const bool is_one_file = group.sum.count == 1 && group.type == PathType::file;
  std::string text = is_one_file ? "" : counted_paths(group.sum.count, group.type);
  if (group.sharing == Sharing::per_process) {
    text += group.sum.count == group.processes ? ", one each" : ", not shared";
  } else if (group.sharing == Sharing::shared) {
    if (!text.empty()) text += ", ";
    text += "shared by " + grouped(group.processes);
  }
  return text;
}

// "write_block +3"
std::string functions_cell(const Profile& profile, const File& file, const TextWriter& out) {
  std::vector<std::string> names;
  for (const auto& [function, cost] : cost_by_function(file)) {
    if (function != CallTree::no_function) names.push_back(profile.function_name(function));
  }
  const std::size_t all = names.size();
  names.resize(out.rows_to_show(1, all));
  std::string text = fmt::to_string(fmt::join(names, ", "));
  if (all > names.size()) text += fmt::format(" +{}", all - names.size());
  return text;
}

// The first five cells of a row of the list of files.
std::vector<Cell> cost_cells(const File& file) {
  return {bytes_cell(file.cost(any_read).bytes), bytes_cell(file.cost(any_write).bytes),
          grouped(file.cost(any_transfer).calls), grouped(file.cost(any_metadata).calls),
          duration_text(file.total_cost().time)};
}

// One row for groups that have none of their own.
std::vector<Cell> row_of_others(const char* title, const std::vector<const FileGroup*>& groups) {
  File sum;
  std::map<PathType, std::uint64_t> count_by_type;
  for (const FileGroup* group : groups) {
    sum.add_calls(group->sum);
    count_by_type[group->type] += group->sum.count;
  }
  std::vector<std::string> counts;
  counts.reserve(count_by_type.size());
  for (const auto& [type, count] : count_by_type) counts.push_back(counted_paths(count, type));
  // All counts but the first go into the last column, where they widen no other row.
  const std::string rest = fmt::to_string(fmt::join(counts.begin() + 1, counts.end(), ", "));
  std::vector<Cell> cells = cost_cells(sum);
  append(cells, {"", title, counts.front(), rest.empty() ? "" : "+ " + rest});
  return cells;
}

void add_requests_row(const char* title, const Requests& requests,
                      const std::vector<std::size_t>& buckets, Table& table) {
  const auto is_zero = [](std::uint64_t count) { return count == 0; };
  if (std::all_of(requests.by_size.begin(), requests.by_size.end(), is_zero)) return;
  std::vector<Cell> cells{title};
  for (const std::size_t bucket : buckets) {
    const std::uint64_t count = requests.by_size[bucket];
    cells.emplace_back(count == 0 ? "-" : grouped(count));
  }
  // The table drops this cell if it has no column for it.
  cells.emplace_back(percent_text(ratio_of(requests.sequential, requests.of_known_order)));
  table.add_row(std::move(cells));
}

std::string signed_duration_text(double change) {
  return (change < 0 ? "-" : "+") + duration_text(rounded(std::abs(change)));
}

// "1,024 -> 16", or the one value if they are equal.
std::string before_and_after(const std::string& before, const std::string& after) {
  return before == after ? after : before + " -> " + after;
}

// A file that had another name in the baseline shows that too.
std::string subject_cell(const Change& change, const TextWriter& out) {
  std::string text = path_cell(change.name, out);
  const std::string old_name = file_name(change.baseline_name);
  if (!old_name.empty() && old_name != file_name(change.name)) text += " (was " + old_name + ")";
  return text;
}

// `subject` is "function" or "file".
void write_changes(const std::string& subject, const std::vector<Change>& changes,
                   std::size_t usual_rows, TextWriter& out) {
  if (changes.empty()) return;
  out.begin_section("Changes by " + subject);
  Table table =
      section_table({Column::right("change"), Column::right("baseline"), Column::right("this run"),
                     Column::right("calls"), Column::right("bytes"), Column::left(subject)});
  const std::size_t shown = out.rows_to_show(usual_rows, changes.size());
  for (std::size_t index = 0; index < shown; ++index) {
    const Change& change = changes[index];
    const Cost& before = change.before;
    const Cost& after = change.after;
    table.add_row({signed_duration_text(change.time_change()), duration_text(before.time),
                   duration_text(after.time),
                   before_and_after(grouped(before.calls), grouped(after.calls)),
                   before_and_after(bytes_cell(before.bytes), bytes_cell(after.bytes)),
                   subject_cell(change, out)});
  }
  out.add_table(table, changes.size() - shown);
}

}  // namespace

void write_findings(const Report& report, TextWriter& out) {
  const std::vector<Finding>& findings = report.findings;
  if (findings.empty()) return;
  const auto has_function = [](const Finding& finding) {
    return finding.function != CallTree::no_function;
  };
  const auto is_in_compiled_code = [&report](const Finding& finding) {
    return report.profile.tree.label(finding.function).is_compiled();
  };
  const bool source_would_help =
      !report.coverage && std::any_of(findings.begin(), findings.end(), is_in_compiled_code);
  out.begin_section("Findings",
                    source_would_help ? "--source DIR adds each function's file and line" : "");
  for (const Finding& finding : findings) {
    std::string where;
    if (has_function(finding)) where += " in " + report.profile.function_name(finding.function);
    if (finding.place) where += fmt::format(" ({}:{})", finding.place->file, finding.place->line);
    const double share = ratio_of(finding.cost, report.shown.duration());
    const std::string file = finding.path.empty() ? "" : path_cell(finding.path, out) + ": ";
    out.add_line(fmt::format("{}{}: {}, {} of the run", finding.name, where,
                             duration_text(finding.cost), percent_text(share)));
    out.add_line(fmt::format("  {}{}", file, finding.message));
    out.add_line(fmt::format("  try: {}", finding.help));
  }
}

void write_files(const Report& report, TextWriter& out) {
  constexpr std::size_t usual_rows = 4;
  if (report.file_groups.empty()) return;
  std::vector<const FileGroup*> listed;
  std::vector<const FileGroup*> others;
  for (const FileGroup& group : report.file_groups) {
    if (out.shows_every_row() || is_prominent(group, report.in_io_calls)) {
      listed.push_back(&group);
    } else {
      others.push_back(&group);
    }
  }

  out.begin_section("Files");
  Table table =
      section_table({Column::right("read"), Column::right("written"), Column::right("requests"),
                     Column::right("metadata"), Column::right("time"), Column::right("bandwidth"),
                     Column::left("file"), Column::left(), Column::left("function")});
  const std::size_t shown = out.rows_to_show(usual_rows, listed.size());
  for (std::size_t index = 0; index < shown; ++index) {
    const FileGroup& group = *listed[index];
    std::vector<Cell> cells = cost_cells(group.sum);
    append(cells, {bandwidth_cell(group.bandwidth()), path_cell(group.sum.path, out),
                   sharing_cell(group), functions_cell(report.profile, group.sum, out)});
    table.add_row(std::move(cells));
  }
  const std::vector<const FileGroup*> left_out(listed.begin() + static_cast<std::ptrdiff_t>(shown),
                                               listed.end());
  if (!left_out.empty()) table.add_row(row_of_others("(more data)", left_out));
  if (!others.empty()) table.add_row(row_of_others("(libraries, system, other)", others));
  out.add_table(table, listed.size() - shown);
}

void write_request_sizes(const Report& report, TextWriter& out) {
  const File data = sum_of_kind(report.file_groups, FileKind::data);
  std::vector<std::size_t> buckets;
  std::vector<Column> columns{Column::left()};
  for (std::size_t bucket = 0; bucket < size_buckets.size(); ++bucket) {
    if (data.reads.by_size[bucket] == 0 && data.writes.by_size[bucket] == 0) continue;
    buckets.push_back(bucket);
    columns.push_back(Column::right(std::string(size_buckets[bucket].name)));
  }
  if (buckets.empty()) return;
  if (data.reads.of_known_order + data.writes.of_known_order != 0) {
    columns.push_back(Column::right("sequential"));
  }

  out.begin_section("Request sizes", "in bytes, on data files");
  Table table = section_table(columns);
  add_requests_row("reads", data.reads, buckets, table);
  add_requests_row("writes", data.writes, buckets, table);
  out.add_table(table);
}

void write_phases(const Report& report, TextWriter& out) {
  if (report.timeline.phases.size() < 2) return;
  out.begin_section("Phases");
  Table table =
      section_table({Column::right("start"), Column::right("duration"), Column::right("read"),
                     Column::right("written"), Column::right("bandwidth"), Column::left("phase")});
  for (const RunPhase& phase : report.timeline.phases) {
    table.add_row({duration_text(phase.start), duration_text(phase.duration),
                   bytes_cell(phase.bytes_read), bytes_cell(phase.bytes_written),
                   bandwidth_cell(phase.bandwidth()), std::string(to_string(phase.kind))});
  }
  out.add_table(table);
}

void write_unannotated_io(const Report& report, TextWriter& out) {
  constexpr std::string_view title = "I/O under no annotated function";
  const std::vector<ProcessProfile>& processes = report.profile.processes;
  const auto is_annotated = [](const ProcessProfile& process) {
    return process.summary.application_events != 0;
  };
  // In a program without annotations, this would repeat the call tree.
  if (std::none_of(processes.begin(), processes.end(), is_annotated)) return;
  if (report.unannotated_io.empty()) return;

  if (!out.shows_every_row()) {
    Totals sum;
    for (const FunctionTotals& function : report.unannotated_io) sum += function.totals;
    // Every program has a little, from before main.
    if (sum.inclusive < report.in_io_calls / 10) return;
    out.begin_section(
        title, fmt::format("{}, {}, {}", counted(sum.calls, "call"), duration_text(sum.inclusive),
                           bytes_text(sum.bytes_read + sum.bytes_written)));
    return;
  }
  out.begin_section(title);
  Table table = section_table({Column::right("calls"), Column::right("time"), Column::right("read"),
                               Column::right("written"), Column::left("function")});
  for (const auto& [label, totals] : report.unannotated_io) {
    table.add_row({grouped(totals.calls), duration_text(totals.inclusive),
                   bytes_cell(totals.bytes_read), bytes_cell(totals.bytes_written),
                   label.qualified_name()});
  }
  out.add_table(table);
}

void write_comparison(const Report& report, const Comparison& comparison, TextWriter& out) {
  constexpr std::size_t usual_functions = 10;
  constexpr std::size_t usual_files = 5;
  const Nanoseconds before = comparison.baseline.duration();
  const Nanoseconds after = report.shown.duration();
  const double difference = static_cast<double>(after) - static_cast<double>(before);
  out.begin_section(
      "Against the baseline",
      fmt::format("{} -> {} ({}, {})", duration_text(before), duration_text(after),
                  signed_duration_text(difference), ratio_cell(ratio_of(after, before))));
  out.add_line(fmt::format("{}: {}", comparison.verdict, describe(comparison.baseline)));

  std::vector<std::string> parts;
  for (const Change& change : comparison.by_comp) {
    if (change.time_change() == 0) continue;
    parts.push_back(change.name + " " + signed_duration_text(change.time_change()));
  }
  if (!parts.empty()) out.add_line(fmt::format("by comp: {}", fmt::join(parts, ", ")));
  out.add_remark(
      fmt::format("these times are {} over the processes; a function's is its exclusive time",
                  comparison.times_are_means ? "means" : "sums"));
  write_changes("function", comparison.by_function, usual_functions, out);
  write_changes("file", comparison.by_file, usual_files, out);
}

}  // namespace dft::report
