#include "report/output/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/output/outline.h"
#include "report/output/text_io.h"
#include "support/text.h"
#include "support/units.h"

namespace dft::report {
namespace {

// Each comp's share of the wall time, in whole percentages that add up to 100. This is the method
// of the largest remainder: those that lost the most by rounding down get the points that are left.
std::vector<std::uint64_t> percentages_of(const Report& report) {
  std::vector<std::uint64_t> percentages;
  std::vector<double> remainders;
  std::uint64_t given = 0;
  for (const auto& [comp, totals] : report.by_comp) {
    const double exact = 100 * std::min(ratio_of(totals.exclusive, report.wall_time), 1.0);
    percentages.push_back(static_cast<std::uint64_t>(exact));
    remainders.push_back(exact - static_cast<double>(percentages.back()));
    given += percentages.back();
  }
  for (; given < 100; ++given) {
    const auto largest = std::max_element(remainders.begin(), remainders.end());
    ++percentages[largest - remainders.begin()];
    *largest = 0;
  }
  return percentages;
}

void write_time_split(const Report& report, TextWriter& out) {
  if (report.wall_time == 0 || report.functions.empty()) return;
  std::string subtitle = duration_text(report.wall_time) + " of wall time";
  const std::size_t processes = report.profile.processes.size();
  if (processes > 1) subtitle += " in " + counted(processes, "process", "processes");
  out.begin_section("Time by comp", subtitle);

  const std::vector<std::uint64_t> percentages = percentages_of(report);
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < percentages.size(); ++index) {
    const auto& [comp, totals] = report.by_comp[index];
    if (percentages[index] == 0 && (!out.shows_every_row() || totals.exclusive == 0)) continue;
    parts.push_back(
        fmt::format("{} {} ({}%)", comp, duration_text(totals.exclusive), percentages[index]));
  }
  out.add_line(fmt::to_string(fmt::join(parts, ", ")));
  for (const std::string& remark : report.remarks_on_time) out.add_remark(remark);
}

// The lines that lead from the top level to a row of the call tree. A very deep row shows its depth
// as a number instead.
std::string branch_to(const OutlineRow& row, const std::vector<OutlineRow>& rows) {
  constexpr std::size_t deepest_drawn = 24;
  if (row.depth > deepest_drawn) return fmt::format("{:{}}[{}] ", "", 2 * deepest_drawn, row.depth);
  if (row.depth == 1) return "";
  std::string branch = row.last ? "└ " : "├ ";
  for (std::size_t above = row.parent; rows[above].depth > 1; above = rows[above].parent) {
    branch.insert(0, rows[above].last ? "  " : "│ ");
  }
  return branch;
}

std::string comp_or_api_of(const OutlineRow& row) {
  if (row.label->is_annotated()) return std::string(row.counts_as);
  // DFTracer's categories for MPI and HDF5, such as "env" and "comm", would read as comps.
  if (row.label->layer == Layer::mpi) return "MPI";
  if (row.label->layer == Layer::hdf5) return "HDF5";
  return row.label->category;
}

// One screen grows to hold the calls that took a tenth of the time, since wrappers use up rows.
std::size_t usual_rows_of(const CallTree& tree) {
  constexpr std::size_t least_rows = 10;
  constexpr std::size_t most_rows = 20;
  constexpr double large_share = 0.1;
  return std::clamp(count_nodes_above(tree, large_share), least_rows, most_rows);
}

void write_call_tree(const CallTree& tree, TextWriter& out) {
  out.begin_section("Calls", "summed over threads and processes");
  Table table =
      section_table({Column::right("calls"), Column::right("inclusive"), Column::right(),
                     Column::right("exclusive"), Column::right("read"), Column::right("written"),
                     Column::left("comp/API"), Column::left("function")});
  const auto rows = outline(tree, out.rows_to_show(usual_rows_of(tree), tree.nodes().size()));
  const Nanoseconds whole = rows.front().totals.inclusive;
  for (std::size_t index = 1; index < rows.size(); ++index) {
    const OutlineRow& row = rows[index];
    const Totals& totals = row.totals;
    const std::string share = row.aside ? "" : percent_text(ratio_of(totals.inclusive, whole));
    const std::string exclusive = row.aside ? "-" : duration_text(totals.exclusive);
    table.add_row({grouped(totals.calls), duration_text(totals.inclusive), share, exclusive,
                   bytes_cell(totals.bytes_read), bytes_cell(totals.bytes_written),
                   comp_or_api_of(row), branch_to(row, rows) + row.label->qualified_name()});
  }
  out.add_table(table, tree.nodes().size() - rows.size());
}

void write_calls(const Report& report, TextWriter& out) {
  if (report.functions.empty()) return;
  if (out.shows_every_row()) {
    write_call_tree(report.profile.tree, out);
  } else {
    write_call_tree(without_recursion(report.profile.tree), out);
  }
}

void write_teams(const Report& report, TextWriter& out) {
  constexpr std::size_t usual_rows = 3;
  const auto teams = teams_by_time_lost(report.profile);
  if (teams.empty()) return;
  out.begin_section("OpenMP", "a thread's work, without its waits in barriers");
  Table table = section_table({Column::right("threads"), Column::right("in regions"),
                               Column::right("mean work"), Column::right("most work"),
                               Column::right("most / mean"), Column::left("function")});
  const std::size_t shown = out.rows_to_show(usual_rows, teams.size());
  for (std::size_t index = 0; index < shown; ++index) {
    const auto& [function, team] = teams[index];
    table.add_row({grouped(team.threads), duration_text(team.duration),
                   duration_text(team.mean_work), duration_text(team.most_work),
                   ratio_cell(team.imbalance()), report.profile.function_name(function)});
  }
  out.add_table(table, teams.size() - shown);
}

// Chooses the processes with a faulty trace, then those that hold a maximum, and then those with
// the most time in I/O. They stay in the report's order.
ProcessSelection notable_processes(const Report& report, std::size_t count) {
  const auto has_more_io = [](const ProcessProfile* a, const ProcessProfile* b) {
    return a->in_io_calls > b->in_io_calls;
  };
  const auto holds_a_maximum = [&report](const ProcessProfile* process) {
    const std::string label = process->summary.label();
    return std::any_of(report.imbalances.begin(), report.imbalances.end(),
                       [&label](const Imbalance& each) { return each.most_in == label; });
  };
  const auto is_faulty = [](const ProcessProfile* process) {
    return process->summary.state != trace::State::whole && !process->summary.forked;
  };
  ProcessSelection processes;
  processes.reserve(report.profile.processes.size());
  for (const ProcessProfile& process : report.profile.processes) processes.push_back(&process);
  std::stable_sort(processes.begin(), processes.end(), has_more_io);
  std::stable_partition(processes.begin(), processes.end(), holds_a_maximum);
  std::stable_partition(processes.begin(), processes.end(), is_faulty);
  processes.resize(count);
  std::sort(processes.begin(), processes.end());
  return processes;
}

bool has_several_programs(const std::vector<ProcessProfile>& processes) {
  const std::string& first = processes.front().summary.program;
  return std::any_of(processes.begin(), processes.end(), [&first](const ProcessProfile& process) {
    return !process.summary.program.empty() && process.summary.program != first;
  });
}

std::string imbalance_cell(const Report& report, const Quantity& quantity) {
  for (const Imbalance& imbalance : report.imbalances) {
    if (imbalance.quantity == quantity) return ratio_cell(imbalance.ratio());
  }
  return "-";
}

void write_processes(const Report& report, TextWriter& out) {
  constexpr std::size_t usual_rows = 4;
  constexpr std::size_t usual_comps = 5;
  const std::vector<ProcessProfile>& processes = report.profile.processes;
  if (processes.size() < 2) return;
  out.begin_section(processes.front().summary.rank ? "By rank" : "By process");

  std::vector<Column> columns{Column::left("process"), Column::left("trace"),
                              Column::right("events")};
  std::vector<Quantity> quantities;
  for (std::size_t index = 0; index < out.rows_to_show(usual_comps, report.by_comp.size());
       ++index) {
    const std::string& comp = report.by_comp[index].first;
    columns.push_back(Column::right(comp));
    quantities.push_back({Quantity::Kind::time_in_comp, comp});
  }
  append(columns, {Column::right("read"), Column::right("written")});
  append(quantities, {{Quantity::Kind::bytes_read}, {Quantity::Kind::bytes_written}});
  Table table = section_table(columns);

  const bool names_programs = has_several_programs(processes);
  const auto shown = notable_processes(report, out.rows_to_show(usual_rows, processes.size()));
  for (const ProcessProfile* process : shown) {
    const trace::Process& summary = process->summary;
    std::vector<Cell> cells{
        names_programs ? summary.label() + " " + summary.program : summary.label(),
        std::string(to_string(summary.state)), grouped(summary.events)};
    for (const Quantity& quantity : quantities) {
      const std::uint64_t amount = quantity.amount_in(*process);
      cells.emplace_back(quantity.is_time() ? duration_text(amount) : bytes_cell(amount));
    }
    table.add_row(std::move(cells));
  }
  if (!report.imbalances.empty()) {
    std::vector<Cell> cells{"most / mean", "", ""};
    for (const Quantity& quantity : quantities) {
      cells.emplace_back(imbalance_cell(report, quantity));
    }
    table.add_row(std::move(cells));
  }
  out.add_table(table, processes.size() - shown.size());
}

std::string coverage_summary(const Coverage& coverage) {
  const std::vector<Annotation>& annotations = coverage.annotations;
  if (annotations.empty() && coverage.not_in_program.empty()) {
    return "the source has no annotations, and the trace none of dft-cc's";
  }
  const std::size_t fired = coverage.count(Firing::fired);
  const std::size_t ambiguous = coverage.count(Firing::ambiguous);
  std::string text = fmt::format("{} of {} fired", grouped(fired + ambiguous),
                                 counted(annotations.size(), "annotation"));
  if (ambiguous != 0) {
    text = fmt::format("up to {} ({} for certain, {} by a shared name)", text, grouped(fired),
                       grouped(ambiguous));
  }
  if (coverage.silent_files != 0) {
    text += fmt::format("; in {} none did", counted(coverage.silent_files, "file"));
  }
  if (!coverage.not_in_program.empty()) {
    const char* where =
        coverage.programs_read ? "outside the program" : "in files that did not run";
    text += fmt::format("; {} more {}", grouped(coverage.not_in_program.size()), where);
  }
  const auto is_implied = [](const Annotation& annotation) { return annotation.implied; };
  if (std::any_of(annotations.begin(), annotations.end(), is_implied)) {
    text += "; taken as built with dft-cc --annotate";
  }
  return text;
}

void write_coverage(const Coverage& coverage, TextWriter& out) {
  constexpr std::size_t usual_rows = 3;
  out.begin_section("Coverage", coverage_summary(coverage));
  // One screen lists only those that never fired, which come first.
  const std::size_t listed =
      out.shows_every_row() ? coverage.annotations.size() : coverage.count(Firing::never);
  if (listed == 0) return;
  Table table = section_table({Column::left("annotation"), Column::left("status"),
                               Column::right("calls"), Column::left("place")});
  const std::size_t shown = out.rows_to_show(usual_rows, listed);
  for (std::size_t index = 0; index < shown; ++index) {
    const Annotation& annotation = coverage.annotations[index];
    const char* bound = annotation.firing == Firing::ambiguous ? "<= " : "";
    const char* condition = annotation.conditional ? " (in #if)" : "";
    table.add_row({annotation.qualified_name, std::string(to_string(annotation.firing)),
                   bound + grouped(annotation.totals.calls),
                   fmt::format("{}:{}{}", annotation.file, annotation.line, condition)});
  }
  out.add_table(table, listed - shown);
}

}  // namespace

std::string verdict_text(const Report& report, Style style) {
  if (report.profile.processes.empty()) return {};
  const Colour colour = report.complete() ? Colour::green : Colour::red;
  return fmt::format("{}: {}\n  {}\n", style.paint(colour, report.verdict), report.summary,
                     printable(describe(report.shown)));
}

std::string details_text(const Report& report, Length length, Style style) {
  if (report.profile.processes.empty()) return {};
  TextWriter out(length, style);
  write_time_split(report, out);
  write_findings(report, out);
  if (report.comparison) {
    write_comparison(report, *report.comparison, out);
    if (!out.shows_every_row()) return out.finish();
  }
  write_files(report, out);
  write_request_sizes(report, out);
  if (out.shows_every_row()) write_phases(report, out);
  write_calls(report, out);
  write_teams(report, out);
  write_processes(report, out);
  if (report.coverage) write_coverage(*report.coverage, out);
  write_unannotated_io(report, out);
  return out.finish();
}

}  // namespace dft::report
