#include "report/notes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "support/text.h"
#include "trace/gaps.h"
#include "trace/verdict.h"

namespace dft::report {
namespace {

Diagnostic make_note(DiagnosticId kind, std::string message,
                     std::vector<std::string> evidence = {}) {
  return {kind, std::move(message), first_few(std::move(evidence))};
}

void note_several_runs(const Request& request, Report& report) {
  if (report.runs.size() < 2 || request.run || request.merge_runs) return;
  std::vector<std::string> lines;
  for (std::size_t number = report.runs.size(); number != 0; --number) {
    const Run& run = report.runs[number - 1];
    lines.push_back(fmt::format("run {}: {}, {}, {}", number,
                                run.complete ? "complete" : "INCOMPLETE",
                                counted(run.members.size(), "trace"), describe(run)));
  }
  const auto message = fmt::format(
      "the traces come from {} separate runs; this report is of the latest", report.runs.size());
  report.diagnostics.insert(report.diagnostics.begin(),
                            make_note(DiagnosticId::several_runs, message, lines));
}

void note_odd_ranks(const Request& request, Report& report) {
  const auto& ranks = report.profile.ranks;
  const auto beyond = [&](const Rank& rank) {
    return rank.process.rank && rank.process.rank >= request.ranks;
  };
  if (request.ranks && std::any_of(ranks.begin(), ranks.end(), beyond)) {
    report.diagnostics.push_back(make_note(
        DiagnosticId::more_ranks,
        fmt::format("the job had more than the {} given", counted(*request.ranks, "rank"))));
  }
  // Under the guard, a rank's wrapper script and children have its rank too, so only a copy is a
  // duplicate.
  const auto twin =
      std::adjacent_find(ranks.begin(), ranks.end(), [](const Rank& first, const Rank& second) {
        const trace::Process& a = first.process;
        const trace::Process& b = second.process;
        return a.rank && a.rank == b.rank && (!a.guarded || (a.pid == b.pid && a.start == b.start));
      });
  if (twin == ranks.end() || request.merge_runs) return;
  report.diagnostics.push_back(
      make_note(DiagnosticId::duplicate_ranks,
                fmt::format("{} occurs twice: runs that overlap in time, or copies, were merged",
                            twin->process.label()),
                {twin->process.file.string(), (twin + 1)->process.file.string()}));
}

// For each annotated function that no other calls, the annotated functions that it calls.
std::map<LabelId, std::set<LabelId>> callees_of_entry_points(const CallTree& tree) {
  std::map<LabelId, std::set<LabelId>> callees;
  std::set<LabelId> called;
  for (const Node& node : tree.nodes()) {
    if (node.parent == CallTree::root || !tree.label(node).is_annotated()) continue;
    const Node& caller = tree.nodes()[node.parent];
    called.insert(node.label);
    if (caller.parent == CallTree::root) callees[caller.label].insert(node.label);
  }
  for (const LabelId function : called) callees.erase(function);
  return callees;
}

// Without the guard, a process that ends inside its outermost function, as through MPI_Abort, may
// still close its trace. The spans that were open are then lost without a sign, but for the
// comparison with its peers.
void note_lost_callers(Report& report) {
  std::vector<const Rank*> ranks;
  std::map<std::string_view, std::set<LabelId>> outermost_by_program;
  for (const Rank& rank : report.profile.ranks) {
    if (rank.process.guarded || rank.process.state != trace::State::whole || !rank.process.rank)
      continue;
    ranks.push_back(&rank);
    outermost_by_program[rank.process.program].insert(rank.outermost);
  }
  auto callees = callees_of_entry_points(report.profile.tree);
  std::vector<std::string> lines;
  bool lost_main = false;
  for (const Rank* rank : ranks) {
    const auto& top = rank->top_level;
    for (const LabelId caller : outermost_by_program[rank->process.program]) {
      const std::set<LabelId>& expected = callees[caller];
      const bool has_orphan =
          std::find_first_of(top.begin(), top.end(), expected.begin(), expected.end()) != top.end();
      if (!has_orphan || std::find(top.begin(), top.end(), caller) != top.end()) continue;
      const std::string name = report.function_name(caller);
      lines.push_back(fmt::format("{} has the callees of {}, but not {} itself",
                                  rank->process.label(), name, name));
      lost_main = lost_main || name == "main";
      break;
    }
  }
  if (lines.empty()) return;
  Diagnostic lost =
      make_note(DiagnosticId::lost_callers,
                fmt::format("{} ended inside annotated functions, whose spans are lost",
                            counted(lines.size(), "rank")),
                lines);
  // Ranks may play different parts, but all pass through main.
  if (lost_main) lost.severity = Severity::error;
  report.diagnostics.push_back(std::move(lost));
}

void note_spans(DiagnosticId kind, const CountsByName& spans, const char* what, Report& report) {
  if (spans.empty()) return;
  std::uint64_t all = 0;
  std::vector<std::string> lines;
  for (const auto& [function, count] : spans) {
    all += count;
    lines.push_back(fmt::format("{}: {}", function, counted(count, "call")));
  }
  report.diagnostics.push_back(
      make_note(kind, fmt::format("{} {}", counted(all, "span"), what), lines));
}

void note_wraps(Report& report) {
  std::vector<std::string> lines;
  for (const auto& [where, tag] : report.profile.wrapped) {
    lines.push_back(
        fmt::format("{}: \"{}\" is {}{} ({})", where.first, where.second, tag.recorded,
                    tag.actual ? fmt::format(" where the I/O call had {}", *tag.actual) : "",
                    counted(tag.count, "event")));
  }
  if (lines.empty()) return;
  report.diagnostics.push_back(
      make_note(DiagnosticId::wrapped_offsets,
                "offsets or sizes of 2 GiB or more have wrapped around in 32-bit tags", lines));
}

void note_missing_layers(Report& report) {
  std::set<std::string_view> unrecorded;
  bool built_for_them = true;
  bool fortran = false;
  for (const Rank& rank : report.profile.ranks) {
    const trace::Process& process = rank.process;
    const auto lacks = [&process](Layer layer) { return process.layers_called.count(layer) == 0; };
    if (rank.uses.mpi_io && lacks(Layer::mpi_io)) {
      unrecorded.insert("MPI-IO");
      built_for_them = built_for_them && contains(process.layers, "mpi");
    }
    if (rank.uses.hdf5 && lacks(Layer::hdf5)) {
      unrecorded.insert("HDF5");
      built_for_them = built_for_them && contains(process.layers, "hdf5");
    }
    fortran = fortran || (rank.uses.fortran_mpi_io && lacks(Layer::mpi_io));
  }
  if (!unrecorded.empty()) {
    const char* reason =
        built_for_them ? "for another release of the library" : "without that support";
    report.diagnostics.push_back(make_note(
        DiagnosticId::layer_not_recorded,
        fmt::format("the program's {} calls are not in the trace: this DFTracer was built {}",
                    fmt::join(unrecorded, " and "), reason)));
  }
  if (fortran) {
    report.diagnostics.push_back(make_note(
        DiagnosticId::fortran_mpi_io,
        "the program's MPI-IO calls are not in the trace: from Fortran, they bypass DFTracer"));
  }
}

void note_lost_main(const Coverage& coverage, Report& report) {
  const auto& annotations = coverage.annotations;
  const auto is_main = [](const Annotation& each) { return each.qualified_name == "main"; };
  std::set<std::string_view> files_that_ran;
  for (const Annotation& annotation : annotations) {
    if (is_main(annotation) && annotation.firing != Firing::never) return;
    if (annotation.firing == Firing::fired) files_that_ran.insert(annotation.file);
  }
  const auto main =
      std::find_if(annotations.begin(), annotations.end(), [&](const Annotation& each) {
        return is_main(each) && !each.conditional && files_that_ran.count(each.file) != 0;
      });
  if (main == annotations.end()) return;
  Diagnostic note =
      make_note(DiagnosticId::main_missing,
                "main is annotated but not in the trace, so its callees stand at the top level",
                {trace::exit_gap});
  note.place = Place{main->file, main->line};
  report.diagnostics.push_back(std::move(note));
}

void note_source(const Coverage& coverage, Report& report) {
  const auto& names = coverage.not_in_source;
  if (!names.empty()) {
    report.diagnostics.push_back(
        make_note(DiagnosticId::not_in_source,
                  fmt::format("the source has no annotation for {} of the trace",
                              counted(names.size(), "function")),
                  names));
  }
  if (report.complete() && !report.guarded) note_lost_main(coverage, report);
}

std::string reservations_about(const Report& report) {
  const std::vector<trace::Process> processes = report.processes();
  const auto killed = [](const trace::Process& process) { return process.was_killed(); };
  std::vector<std::string_view> reservations;
  if (std::any_of(processes.begin(), processes.end(), killed))
    reservations.emplace_back("a signal ended it early");
  if (trace::untraced_children(processes)) reservations.emplace_back("forked children are missing");
  if (report.bytes_are_lower_bound) reservations.emplace_back("bytes are a lower bound");
  return reservations.empty() ? "" : fmt::format(", but {}", fmt::join(reservations, " and "));
}

}  // namespace

std::string verdict_of(const Report& report) {
  std::string verdict = report.complete() ? "Complete" + reservations_about(report) : "Incomplete";
  if (report.runs.size() < 2) return verdict;
  if (!report.run_shown) return fmt::format("{} ({} runs merged)", verdict, report.runs.size());
  const auto others = std::count_if(report.runs.begin(), report.runs.end(), [&](const Run& run) {
    return !run.complete && &run != &report.runs[*report.run_shown - 1];
  });
  return fmt::format(
      "{} (run {} of {}{})", verdict, *report.run_shown, report.runs.size(),
      others == 0 ? "" : fmt::format("; {} incomplete", counted(others, "other is", "others are")));
}

void add_notes(const Request& request, Report& report) {
  const IrregularSpans& spans = report.profile.irregular;
  note_lost_callers(report);
  note_several_runs(request, report);
  note_odd_ranks(request, report);
  note_spans(DiagnosticId::open_at_fini, spans.open_at_fini,
             "ended only at FINI; that time is left out of the totals", report);
  note_spans(DiagnosticId::unended_spans, spans.abandoned,
             "had no END, and lasted until their callers ended", report);
  note_spans(DiagnosticId::crossing_spans, spans.crossing,
             "began inside another span and ended after it, so callers are unsure", report);
  note_wraps(report);
  note_missing_layers(report);
  if (report.coverage) note_source(*report.coverage, report);
}

}  // namespace dft::report
