#include "report/output/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/findings.h"
#include "report/output/outline.h"
#include "report/output/table.h"
#include "report/units.h"
#include "support/text.h"

namespace dft::report {
namespace {

std::string bytes_cell(std::uint64_t bytes) { return bytes == 0 ? "-" : bytes_text(bytes); }

std::string share_cell(Nanoseconds part, Nanoseconds whole) {
  return whole == 0 ? "" : fmt::format("{:.0f}%", 100 * static_cast<double>(part) / static_cast<double>(whole));
}

std::string branch_to(const std::vector<Row>& rows, std::size_t index) {
  constexpr std::size_t deepest_drawn = 24;
  const std::size_t depth = rows[index].depth;
  if (depth > deepest_drawn) return fmt::format("{:{}}[{}] ", "", 2 * deepest_drawn, depth);
  std::string branch = depth == 1 ? "" : rows[index].last ? "└ " : "├ ";
  for (index = rows[index].parent; rows[index].depth > 1; index = rows[index].parent) {
    branch.insert(0, rows[index].last ? "  " : "│ ");
  }
  return branch;
}

class TextWriter {
 public:
  TextWriter(const Report& report, bool everything, Style style)
      : report_(report), everything_(everything), style_(style) {}

  std::string write() {
    if (!report_.functions.empty()) tree();
    if (report_.all.exclusive != 0) comps();
    if (report_.ranks.size() > 1) ranks();
    if (report_.coverage && !report_.ranks.empty()) coverage();
    unannotated();
    if (shortened_)
      text_ += "\n" + style_.paint(Colour::dim, "--all shows every row; dftracer_view queries events") + "\n";
    return text_;
  }

 private:
  std::size_t limit(std::size_t usual) const { return everything_ ? unlimited : usual; }

  void section(std::string_view title, std::string_view gist = {}) {
    text_ += fmt::format("\n{}{}{}\n", style_.paint(Colour::bold, title), gist.empty() ? "" : ": ", printable(gist));
  }

  void remark(std::string_view line) { text_ += "  " + style_.paint(Colour::dim, line) + "\n"; }

  void finish(const Table& table, std::size_t shown, std::size_t all) {
    text_ += table.render(style_);
    if (shown >= all) return;
    text_ += style_.paint(Colour::dim, fmt::format("  and {}", counted(all - shown, "more row"))) + "\n";
    shortened_ = true;
  }

  void tree() {
    section("Calls", "summed over threads and processes");
    Table table(">>>>>><<", {"calls", "inclusive", "", "exclusive", "read", "written", "comp/API", "function"});
    const CallTree flat = everything_ ? CallTree() : without_recursion(report_.tree);
    const CallTree& shown = everything_ ? report_.tree : flat;
    const auto rows = outline(shown, limit(16));
    for (std::size_t index = 1; index < rows.size(); ++index) {
      const Row& row = rows[index];
      table.add({grouped(row.totals.calls), duration_text(row.totals.inclusive),
                 row.aside ? "" : share_cell(row.totals.inclusive, rows.front().totals.inclusive),
                 row.aside ? "-" : duration_text(row.totals.exclusive), bytes_cell(row.totals.bytes_read),
                 bytes_cell(row.totals.bytes_written),
                 row.label->layer == Layer::application ? row.label->comp : row.label->category,
                 branch_to(rows, index) + row.label->qualified_name()});
    }
    finish(table, rows.size(), shown.nodes().size());
    const auto opens_stream = [](const Function& function) { return starts_with(function.label.name, "fopen"); };
    if (std::any_of(report_.functions.begin(), report_.functions.end(), opens_stream)) {
      remark("the bytes leave out fprintf, fscanf and C++ streams, which DFTracer does not see");
    }
  }

  void comps() {
    std::vector<std::string> parts;
    for (const auto& [comp, totals] : report_.by_comp) {
      parts.push_back(fmt::format("{} {} ({})", comp, duration_text(totals.exclusive),
                                  share_cell(totals.exclusive, report_.all.exclusive)));
    }
    section("Time by comp", fmt::format("{}", fmt::join(everything_ ? parts : first_few(parts), ", ")));
    text_ += fmt::format("  by each function's tag; measured inside I/O calls: {} ({})\n",
                         duration_text(report_.in_io_calls), share_cell(report_.in_io_calls, report_.all.exclusive));
  }

  // If not all fit: those with a fault, then those that hold a maximum, then the first.
  std::vector<const Rank*> telling_ranks() const {
    std::vector<const Rank*> ranks;
    ranks.reserve(report_.ranks.size());
    for (const Rank& rank : report_.ranks) ranks.push_back(&rank);
    std::stable_partition(ranks.begin(), ranks.end(), [this](const Rank* rank) {
      return std::any_of(report_.imbalances.begin(), report_.imbalances.end(),
                         [label = rank->process.label()](const Imbalance& spread) { return spread.most_in == label; });
    });
    std::stable_partition(ranks.begin(), ranks.end(), [](const Rank* rank) {
      return rank->process.state != trace::State::whole && !rank->process.forked;
    });
    ranks.resize(std::min(ranks.size(), limit(8)));
    std::sort(ranks.begin(), ranks.end());
    return ranks;
  }

  void ranks() {
    section(report_.ranks.front().process.rank ? "By rank" : "By process");
    std::vector<std::string> measures;
    for (const auto& [comp, totals] : report_.by_comp) {
      if (measures.size() < limit(5)) measures.push_back(comp);
    }
    std::vector<std::string> heading{"process", "trace", "events"};
    append(heading, measures);
    heading.insert(heading.end(), {"in I/O calls", "read", "written"});
    Table table("<<" + std::string(heading.size() - 2, '>'), heading);

    const auto shown = telling_ranks();
    for (const Rank* rank : shown) {
      const trace::Process& process = rank->process;
      std::vector<std::string> cells{
          process.rank || process.program.empty() ? process.label() : process.label() + " " + process.program,
          std::string(to_string(process.state)), grouped(process.events)};
      for (const auto& comp : measures) {
        const auto entry = rank->by_comp.find(comp);
        cells.push_back(entry == rank->by_comp.end() ? "-" : duration_text(entry->second.exclusive));
      }
      cells.insert(cells.end(), {duration_text(rank->in_io_calls), bytes_cell(rank->all.bytes_read),
                                 bytes_cell(rank->all.bytes_written)});
      table.add(std::move(cells));
    }

    measures.insert(measures.end(), {"in I/O calls", "bytes read", "bytes written"});
    std::vector<std::string> ratios{"most / mean", "", ""};
    for (const auto& measure : measures) {
      const auto spread = std::find_if(report_.imbalances.begin(), report_.imbalances.end(),
                                       [&](const Imbalance& each) { return each.of == measure; });
      ratios.push_back(spread == report_.imbalances.end() ? "-" : fmt::format("{:.2f}x", spread->ratio()));
    }
    if (!report_.imbalances.empty()) table.add(std::move(ratios));
    finish(table, shown.size(), report_.ranks.size());
  }

  void coverage() {
    const Coverage& coverage = *report_.coverage;
    if (coverage.annotations.empty())
      return section("Coverage", "the source has no annotations, and the trace none of dft-cc's");
    const std::size_t fired = coverage.count(Firing::fired);
    const std::size_t ambiguous = coverage.count(Firing::ambiguous);
    std::string gist =
        fmt::format("{} of {} fired", grouped(fired + ambiguous), counted(coverage.annotations.size(), "annotation"));
    if (ambiguous != 0) {
      gist = fmt::format("up to {} ({} for certain, {} by a shared name)", gist, grouped(fired), grouped(ambiguous));
    }
    if (coverage.silent_files != 0) gist += fmt::format("; in {} none did", counted(coverage.silent_files, "file"));
    if (std::any_of(coverage.annotations.begin(), coverage.annotations.end(),
                    [](const auto& each) { return each.implied; })) {
      gist += "; taken as built with dft-cc --annotate";
    }
    section("Coverage", gist);
    Table table("<<><", {"annotation", "status", "calls", "place"});
    const std::size_t wanted = everything_ ? coverage.annotations.size() : coverage.count(Firing::never);
    for (std::size_t index = 0; index < std::min(wanted, limit(8)); ++index) {
      const Annotation& annotation = coverage.annotations[index];
      table.add({annotation.qualified_name, std::string(to_string(annotation.firing)),
                 (annotation.firing == Firing::ambiguous ? "<= " : "") + grouped(annotation.totals.calls),
                 fmt::format("{}:{}{}", annotation.file, annotation.line, annotation.conditional ? " (in #if)" : "")});
    }
    if (wanted != 0) finish(table, limit(8), wanted);
    remark("`dft-annotate list` says why any other function has no span");
  }

  void unannotated() {
    const auto& functions = report_.unannotated_io;
    const auto annotated = [](const Rank& rank) { return rank.process.application_events != 0; };
    // In a program without annotations this would repeat the tree.
    if (functions.empty() || std::none_of(report_.ranks.begin(), report_.ranks.end(), annotated)) return;
    section("I/O under no annotated function");
    Table table(">>>><", {"calls", "time", "read", "written", "function"});
    for (std::size_t index = 0; index < std::min(functions.size(), limit(4)); ++index) {
      const auto& [label, totals, summed] = functions[index];
      table.add({grouped(totals.calls), duration_text(totals.inclusive), bytes_cell(totals.bytes_read),
                 bytes_cell(totals.bytes_written), label.name});
    }
    finish(table, limit(4), functions.size());
  }

  const Report& report_;
  bool everything_;
  Style style_;
  std::string text_;
  bool shortened_ = false;
};

}  // namespace

std::string verdict_text(const Report& report, Style style) {
  if (report.ranks.empty()) return {};
  const auto verdict = style.paint(report.complete() ? Colour::green : Colour::red, report.verdict);
  return fmt::format("{}: {}\n  {}\n", verdict, report.summary, printable(describe(report.shown)));
}

std::string details_text(const Report& report, bool everything, Style style) {
  return TextWriter(report, everything, style).write();
}

}  // namespace dft::report
