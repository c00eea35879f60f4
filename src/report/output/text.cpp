#include "report/output/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "report/output/outline.h"
#include "report/output/screen.h"
#include "report/units.h"
#include "support/text.h"

namespace dft::report {
namespace {

// From this share of the wall time, unexplained time gets a hint.
constexpr double large_share = 0.25;

// From this share of the wall time, tracing that is not in its row gets a remark.
constexpr double visible_share = 0.02;

Nanoseconds time_in(const Report& report, std::string_view comp) {
  for (const auto& [name, totals] : report.by_comp) {
    if (name == comp) return totals.exclusive;
  }
  return 0;
}

// Whole percentages that add up to 100: those that lost the most by rounding down get the points
// that are left.
std::vector<std::uint64_t> percentages_of(const Report& report) {
  std::vector<std::uint64_t> percentages;
  std::vector<double> remainders;
  for (const auto& [comp, totals] : report.by_comp) {
    const double exact = 100 * std::min(ratio_of(totals.exclusive, report.wall_time), 1.0);
    percentages.push_back(static_cast<std::uint64_t>(exact));
    remainders.push_back(exact - static_cast<double>(percentages.back()));
  }
  for (auto given = std::accumulate(percentages.begin(), percentages.end(), std::uint64_t{0});
       given < 100; ++given) {
    const auto largest = std::max_element(remainders.begin(), remainders.end());
    ++percentages[largest - remainders.begin()];
    *largest = 0;
  }
  return percentages;
}

void write_time_split(const Report& report, Screen& screen) {
  if (report.wall_time == 0 || report.functions.empty()) return;
  const std::vector<std::uint64_t> percentages = percentages_of(report);
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < percentages.size(); ++index) {
    const auto& [comp, totals] = report.by_comp[index];
    if (percentages[index] == 0 && (!screen.shows_everything() || totals.exclusive == 0)) continue;
    parts.push_back(
        fmt::format("{} {} ({}%)", comp, duration_text(totals.exclusive), percentages[index]));
  }
  const std::size_t processes = report.profile.ranks.size();
  screen.section(
      "Time by comp",
      fmt::format("{} of wall time{}", duration_text(report.wall_time),
                  processes > 1 ? " in " + counted(processes, "process", "processes") : ""));
  screen.line(fmt::format("{}", fmt::join(parts, ", ")));
  for (const std::string& remark : remarks_on_time(report)) screen.remark(remark);
}

// The lines that lead from the top level to a row of the call tree.
std::string branch_to(const std::vector<Row>& rows, std::size_t index) {
  constexpr std::size_t deepest_drawn = 24;
  const std::size_t depth = rows[index].depth;
  if (depth > deepest_drawn) return fmt::format("{:{}}[{}] ", "", 2 * deepest_drawn, depth);
  if (depth == 1) return "";
  std::string branch = rows[index].last ? "└ " : "├ ";
  for (index = rows[index].parent; rows[index].depth > 1; index = rows[index].parent) {
    branch.insert(0, rows[index].last ? "  " : "│ ");
  }
  return branch;
}

// DFTracer's categories for MPI and HDF5, such as "env" and "comm", would read as comps.
std::string api_of(const Label& label) {
  if (label.layer == Layer::mpi) return "MPI";
  return label.layer == Layer::hdf5 ? "HDF5" : label.category;
}

void write_calls(const Report& report, Screen& screen) {
  if (report.functions.empty()) return;
  screen.section("Calls", "summed over threads and processes");
  Table table({Column::right("calls"), Column::right("inclusive"), Column::right(),
               Column::right("exclusive"), Column::right("read"), Column::right("written"),
               Column::left("comp/API"), Column::left("function")},
              Screen::indent);
  const CallTree flat =
      screen.shows_everything() ? CallTree() : without_recursion(report.profile.tree);
  const CallTree& tree = screen.shows_everything() ? report.profile.tree : flat;
  const auto rows = outline(tree, screen.rows(10, tree.nodes().size()));
  for (std::size_t index = 1; index < rows.size(); ++index) {
    const Row& row = rows[index];
    table.add_row(
        {grouped(row.totals.calls), duration_text(row.totals.inclusive),
         row.aside ? ""
                   : percent_text(ratio_of(row.totals.inclusive, rows.front().totals.inclusive)),
         row.aside ? "-" : duration_text(row.totals.exclusive), bytes_cell(row.totals.bytes_read),
         bytes_cell(row.totals.bytes_written),
         row.label->is_annotated() ? std::string(row.counts_as) : api_of(*row.label),
         branch_to(rows, index) + row.label->qualified_name()});
  }
  screen.table(table, tree.nodes().size() - rows.size());
}

void write_teams(const Report& report, Screen& screen) {
  const auto teams = teams_by_time_lost(report.profile);
  if (teams.empty()) return;
  screen.section("OpenMP", "a thread's work, without its waits in barriers");
  Table table({Column::right("threads"), Column::right("in regions"), Column::right("mean work"),
               Column::right("most work"), Column::right("most / mean"), Column::left("function")},
              Screen::indent);
  const std::size_t shown = screen.rows(3, teams.size());
  for (std::size_t index = 0; index < shown; ++index) {
    const auto& [function, team] = teams[index];
    table.add_row({grouped(team.threads), duration_text(team.duration),
                   duration_text(team.mean_work), duration_text(team.most_work),
                   fmt::format("{:.2f}x", team.imbalance()), report.function_name(function)});
  }
  screen.table(table, teams.size() - shown);
}

// Those with a fault, then those that hold a maximum, then those with the most time in I/O.
std::vector<const Rank*> telling_ranks(const Report& report, std::size_t count) {
  std::vector<const Rank*> ranks;
  ranks.reserve(report.profile.ranks.size());
  for (const Rank& rank : report.profile.ranks) ranks.push_back(&rank);
  std::stable_sort(ranks.begin(), ranks.end(),
                   [](const Rank* a, const Rank* b) { return a->in_io_calls > b->in_io_calls; });
  std::stable_partition(ranks.begin(), ranks.end(), [&report](const Rank* rank) {
    return std::any_of(report.imbalances.begin(), report.imbalances.end(),
                       [label = rank->process.label()](const Imbalance& spread) {
                         return spread.most_in == label;
                       });
  });
  std::stable_partition(ranks.begin(), ranks.end(), [](const Rank* rank) {
    return rank->process.state != trace::State::whole && !rank->process.forked;
  });
  ranks.resize(count);
  std::sort(ranks.begin(), ranks.end());
  return ranks;
}

void write_ranks(const Report& report, Screen& screen) {
  const auto& ranks = report.profile.ranks;
  if (ranks.size() < 2) return;
  screen.section(ranks.front().process.rank ? "By rank" : "By process");
  std::vector<std::string> measures;
  for (std::size_t index = 0; index < screen.rows(5, report.by_comp.size()); ++index) {
    measures.push_back(report.by_comp[index].first);
  }
  std::vector<Column> columns{Column::left("process"), Column::left("trace"),
                              Column::right("events")};
  for (const auto& comp : measures) columns.push_back(Column::right(comp));
  append(columns, {Column::right("read"), Column::right("written")});
  Table table(columns, Screen::indent);

  const bool several_programs = std::any_of(ranks.begin(), ranks.end(), [&ranks](const Rank& rank) {
    return !rank.process.program.empty() && rank.process.program != ranks.front().process.program;
  });
  const auto shown = telling_ranks(report, screen.rows(4, ranks.size()));
  for (const Rank* rank : shown) {
    const trace::Process& process = rank->process;
    std::vector<std::string> cells{
        several_programs ? process.label() + " " + process.program : process.label(),
        std::string(to_string(process.state)), grouped(process.events)};
    for (const auto& comp : measures) cells.push_back(duration_text(time_of(rank->by_comp, comp)));
    append(cells, {bytes_cell(rank->bytes_read), bytes_cell(rank->bytes_written)});
    table.add_row({cells.begin(), cells.end()});
  }

  append(measures, {Imbalance::bytes_read, Imbalance::bytes_written});
  std::vector<std::string> ratios{"most / mean", "", ""};
  for (const auto& measure : measures) {
    const auto spread =
        std::find_if(report.imbalances.begin(), report.imbalances.end(),
                     [&measure](const Imbalance& each) { return each.of == measure; });
    ratios.push_back(spread == report.imbalances.end() ? "-"
                                                       : fmt::format("{:.2f}x", spread->ratio()));
  }
  if (!report.imbalances.empty()) table.add_row({ratios.begin(), ratios.end()});
  screen.table(table, ranks.size() - shown.size());
}

std::string coverage_gist(const Coverage& coverage) {
  const auto& annotations = coverage.annotations;
  if (annotations.empty() && coverage.not_in_program.empty()) {
    return "the source has no annotations, and the trace none of dft-cc's";
  }
  const std::size_t fired = coverage.count(Firing::fired);
  const std::size_t ambiguous = coverage.count(Firing::ambiguous);
  std::string gist = fmt::format("{} of {} fired", grouped(fired + ambiguous),
                                 counted(annotations.size(), "annotation"));
  if (ambiguous != 0) {
    gist = fmt::format("up to {} ({} for certain, {} by a shared name)", gist, grouped(fired),
                       grouped(ambiguous));
  }
  if (coverage.silent_files != 0)
    gist += fmt::format("; in {} none did", counted(coverage.silent_files, "file"));
  if (!coverage.not_in_program.empty()) {
    gist +=
        fmt::format("; {} more {}", grouped(coverage.not_in_program.size()),
                    coverage.programs_read ? "outside the program" : "in files that did not run");
  }
  if (std::any_of(annotations.begin(), annotations.end(), std::mem_fn(&Annotation::implied))) {
    gist += "; taken as built with dft-cc --annotate";
  }
  return gist;
}

void write_coverage(const Coverage& coverage, Screen& screen) {
  screen.section("Coverage", coverage_gist(coverage));
  const std::size_t wanted =
      screen.shows_everything() ? coverage.annotations.size() : coverage.count(Firing::never);
  if (wanted == 0) return;
  Table table({Column::left("annotation"), Column::left("status"), Column::right("calls"),
               Column::left("place")},
              Screen::indent);
  const std::size_t shown = screen.rows(3, wanted);
  for (std::size_t index = 0; index < shown; ++index) {
    const Annotation& annotation = coverage.annotations[index];
    table.add_row(
        {annotation.qualified_name, std::string(to_string(annotation.firing)),
         (annotation.firing == Firing::ambiguous ? "<= " : "") + grouped(annotation.totals.calls),
         fmt::format("{}:{}{}", annotation.file, annotation.line,
                     annotation.conditional ? " (in #if)" : "")});
  }
  screen.table(table, wanted - shown);
}

void write_unannotated_io(const Report& report, Screen& screen) {
  const auto& functions = report.unannotated_io;
  const auto& ranks = report.profile.ranks;
  const auto annotated = [](const Rank& rank) { return rank.process.application_events != 0; };
  // In a program without annotations this would repeat the tree.
  if (functions.empty() || std::none_of(ranks.begin(), ranks.end(), annotated)) return;
  constexpr const char* title = "I/O under no annotated function";
  if (!screen.shows_everything()) {
    Totals sum;
    for (const Function& function : functions) sum += function.totals;
    // Every program has a little, from before main.
    if (sum.inclusive < report.in_io_calls / 10) return;
    screen.section(
        title, fmt::format("{}, {}, {}", counted(sum.calls, "call"), duration_text(sum.inclusive),
                           bytes_text(sum.bytes_read + sum.bytes_written)));
    return;
  }
  screen.section(title);
  Table table({Column::right("calls"), Column::right("time"), Column::right("read"),
               Column::right("written"), Column::left("function")},
              Screen::indent);
  for (const auto& [label, totals] : functions) {
    table.add_row({grouped(totals.calls), duration_text(totals.inclusive),
                   bytes_cell(totals.bytes_read), bytes_cell(totals.bytes_written),
                   label.qualified_name()});
  }
  screen.table(table);
}

}  // namespace

std::vector<std::string> remarks_on_time(const Report& report) {
  std::vector<std::string> remarks;
  if (!report.guarded) {
    remarks.emplace_back(
        "made without the guard: DFTracer misses some I/O, and its cost counts as the program's "
        "time");
  }
  const Nanoseconds hidden =
      report.overhead - std::min(report.overhead, time_in(report, comp::tracing));
  if (ratio_of(hidden, report.wall_time) >= visible_share) {
    remarks.push_back(fmt::format(
        "tracing took {} in all, {} of it on other threads or inside MPI and HDF5 calls",
        duration_text(report.overhead), duration_text(hidden)));
  }

  const auto& ranks = report.profile.ranks;
  const auto any_in = [&report](Layer layer) {
    return std::any_of(report.functions.begin(), report.functions.end(),
                       [layer](const Function& function) { return function.label.layer == layer; });
  };
  const bool is_parallel_job = std::any_of(ranks.begin(), ranks.end(),
                                           [](const Rank& rank) { return rank.process.rank > 0U; });
  if (is_parallel_job && any_in(Layer::application) && !any_in(Layer::mpi)) {
    remarks.emplace_back(
        "the traces hold no MPI call, so communication counts as the own time of its callers");
  }

  const bool much_unexplained =
      ratio_of(time_in(report, comp::unexplained), report.wall_time) >= large_share;
  if (much_unexplained && any_in(Layer::application)) {
    remarks.emplace_back(
        "unexplained time is outside all spans: start-up, MPI_Init, or a main that is not "
        "annotated");
  } else if (much_unexplained) {
    remarks.emplace_back(
        "unexplained time is outside all calls: `dft-cc --annotate` or pydftracer shows its "
        "functions");
  }
  return remarks;
}

std::string verdict_text(const Report& report, Style style) {
  if (report.profile.ranks.empty()) return {};
  const auto verdict = style.paint(report.complete() ? Colour::green : Colour::red, report.verdict);
  return fmt::format("{}: {}\n  {}\n", verdict, report.summary, printable(describe(report.shown)));
}

std::string details_text(const Report& report, bool everything, Style style) {
  if (report.profile.ranks.empty()) return {};
  Screen screen(everything, style);
  write_time_split(report, screen);
  write_findings(report, screen);
  if (report.comparison) write_comparison(report, *report.comparison, screen);
  if (report.comparison && !everything) return screen.finish();

  write_files(report, screen);
  write_request_sizes(report, screen);
  if (everything) write_phases(report, screen);
  write_calls(report, screen);
  write_teams(report, screen);
  write_ranks(report, screen);
  if (report.coverage) write_coverage(*report.coverage, screen);
  write_unannotated_io(report, screen);
  return screen.finish();
}

}  // namespace dft::report
