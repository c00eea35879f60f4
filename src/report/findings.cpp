#include "report/findings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "report/overhead.h"
#include "report/units.h"
#include "support/text.h"
#include "trace/verdict.h"

namespace dft::report {
namespace {

void note_runs(const Request& request, Report& report) {
  if (report.runs.size() > 1 && !request.run && !request.merge_runs) {
    std::vector<std::string> lines;
    for (std::size_t number = report.runs.size(); number != 0; --number) {
      const Run& run = report.runs[number - 1];
      lines.push_back(fmt::format("run {}: {}, {}, {}", number, run.complete ? "complete" : "INCOMPLETE",
                                  counted(run.members.size(), "trace"), describe(run)));
    }
    report.diagnostics.insert(
        report.diagnostics.begin(),
        {Severity::warning, "several-runs",
         fmt::format("the traces come from {} separate runs; this report is of the latest", report.runs.size()),
         first_few(std::move(lines)), "choose another with --run N, or merge them with --run all"});
  }
  const auto beyond = [&](const Rank& rank) { return rank.process.rank && *rank.process.rank >= *request.ranks; };
  if (request.ranks && std::any_of(report.ranks.begin(), report.ranks.end(), beyond)) {
    report.diagnostics.push_back({Severity::warning,
                                  "more-ranks",
                                  fmt::format("the job had more than the {} given", counted(*request.ranks, "rank")),
                                  {},
                                  "check --ranks, and that these are the traces that you mean"});
  }
  const auto twin = std::adjacent_find(report.ranks.begin(), report.ranks.end(), [](const Rank& a, const Rank& b) {
    return a.process.rank && a.process.rank == b.process.rank;
  });
  if (twin != report.ranks.end() && !request.merge_runs) {
    report.diagnostics.push_back(
        {Severity::warning,
         "duplicate-ranks",
         fmt::format("{} occurs twice: runs that overlap in time, or copies, were merged", twin->process.label()),
         {twin->process.file.string(), (twin + 1)->process.file.string()},
         "name the files of one run, and give each run a folder of its own, as `dft-probe run` does"});
  }
}

void note_spans(const CountsByName& spans, const char* name, const char* what, const char* help, Report& report) {
  if (spans.empty()) return;
  std::uint64_t all = 0;
  std::vector<std::string> lines;
  for (const auto& [function, count] : spans) {
    all += count;
    lines.push_back(fmt::format("{}: {}", function, counted(count, "call")));
  }
  report.diagnostics.push_back(
      {Severity::warning, name, fmt::format("{} {}", counted(all, "span"), what), first_few(std::move(lines)), help});
}

void note_wraps(const Oddities& oddities, Report& report) {
  if (oddities.wrapped.empty()) return;
  std::vector<std::string> lines;
  for (const auto& [where, tag] : oddities.wrapped) {
    lines.push_back(fmt::format("{}: \"{}\" is {}{} ({})", where.first, where.second, tag.recorded,
                                tag.actual ? fmt::format(" where the I/O call had {}", *tag.actual) : "",
                                counted(tag.count, "event")));
  }
  report.diagnostics.push_back(
      {Severity::warning, "wrapped-offsets", "offsets or sizes of 2 GiB or more have wrapped around in 32-bit tags",
       first_few(std::move(lines)),
       "UPDATE_INT takes an int: record such a value as text, or only when it fits, as `dft-annotate apply` does"});
}

void note_silent_files(const std::set<std::string>& files, Report& report) {
  if (files.empty()) return;
  report.diagnostics.push_back(
      {Severity::warning, "unseen-bytes",
       fmt::format("{} opened and closed with no read or write recorded, so the byte counts are probably too low",
                   counted(files.size(), "file was", "files were")),
       first_few({files.begin(), files.end()}),
       "DFTracer does not see C++ streams, fprintf or fscanf: take the bytes from the files' sizes"});
}

void note_lost_main(Report& report) {
  if (!report.coverage || !report.complete()) return;
  const auto& annotations = report.coverage->annotations;
  const auto is_main = [](const Annotation& each) { return each.qualified_name == "main"; };
  std::set<std::string_view> files_that_ran;
  for (const Annotation& annotation : annotations) {
    if (is_main(annotation) && annotation.firing != Firing::never) return;
    if (annotation.firing == Firing::fired) files_that_ran.insert(annotation.file);
  }
  const auto main = std::find_if(annotations.begin(), annotations.end(), [&](const Annotation& each) {
    return is_main(each) && !each.conditional && files_that_ran.count(each.file) != 0;
  });
  if (main == annotations.end()) return;
  report.diagnostics.push_back({Severity::note,
                                "main-missing",
                                "main is annotated but not in the trace, so its callees stand at the top level",
                                {trace::exit_gap},
                                "if the program failed, find why; else let it return from main",
                                Place{main->file, main->line}});
}

void note_source(Report& report) {
  if (!report.coverage || report.coverage->not_in_source.empty()) return;
  const auto& names = report.coverage->not_in_source;
  report.diagnostics.push_back(
      {Severity::note, "not-in-source",
       fmt::format("the source has no annotation for {} of the trace", counted(names.size(), "function")),
       first_few(names),
       "give --source every folder that the program was built from, as it was then; annotations in lambdas, or behind "
       "a macro of your own, are not seen"});
}

}  // namespace

std::string verdict_of(const Report& report) {
  std::string verdict = report.complete() ? "Complete" : "Incomplete";
  const auto has = [&](std::string_view name) {
    return std::any_of(report.diagnostics.begin(), report.diagnostics.end(),
                       [name](const Diagnostic& diagnostic) { return diagnostic.name == name; });
  };
  if (report.complete() && has("untraced-child")) verdict += ", but for forked children";
  if (report.complete() && has("unseen-bytes"))
    verdict += has("untraced-child") ? " and some files' bytes" : ", but for some files' bytes";
  if (report.runs.size() < 2) return verdict;
  if (!report.run_shown) return fmt::format("{} ({} runs merged)", verdict, report.runs.size());
  const auto others = std::count_if(report.runs.begin(), report.runs.end(), [&](const Run& run) {
    return !run.complete && &run != &report.runs[*report.run_shown - 1];
  });
  return fmt::format("{} (run {} of {}{})", verdict, *report.run_shown, report.runs.size(),
                     others == 0 ? "" : fmt::format("; {} incomplete", counted(others, "other is", "others are")));
}

std::string describe(const Run& run) {
  const std::string when = date_text(run.start);
  const std::string length = run.end > run.start ? ", " + duration_text(run.end - run.start) : "";
  return run.command.empty() ? when + length : fmt::format("{}, {}{}", run.command, when, length);
}

void add_findings(const Request& request, const Oddities& oddities, Report& report) {
  note_runs(request, report);
  note_spans(oddities.open_at_fini, "open-at-fini", "ended only at FINI; that time is left out of the totals",
             "an END is skipped on some path: `dft-annotate check` finds it", report);
  note_spans(oddities.crossing, "crossing-spans", "began inside another span and ended after it, so callers are unsure",
             "end regions in the reverse order of their starts, and do not set DFTRACER_DISABLE_TIDS", report);
  note_wraps(oddities, report);
  note_silent_files(oddities.silent_files, report);
  note_source(report);
  note_lost_main(report);
  note_overhead(report);
}

}  // namespace dft::report
