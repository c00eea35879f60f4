#include "report/analysis/notes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "dftracer/format.h"
#include "dftracer/layers.h"
#include "support/text.h"
#include "trace/gaps.h"
#include "trace/verdict.h"

namespace dft::report {
namespace {

using Note = std::optional<Diagnostic>;

Note several_runs(const std::vector<Run>& runs) {
  if (runs.size() < 2) return std::nullopt;
  std::vector<std::string> lines;
  for (std::size_t number = runs.size(); number != 0; --number) {
    const Run& run = runs[number - 1];
    lines.push_back(fmt::format("run {}: {}, {}, {}", number,
                                run.complete ? "complete" : "INCOMPLETE",
                                counted(run.members.size(), "trace"), describe(run)));
  }
  const std::string message = fmt::format(
      "the traces come from {} separate runs; this report is of the latest", runs.size());
  return Diagnostic(DiagnosticId::several_runs, message, first_few(lines));
}

Note more_ranks(const Profile& profile, std::size_t claimed) {
  const auto is_beyond = [claimed](const ProcessProfile& process) {
    return process.summary.rank && *process.summary.rank >= claimed;
  };
  if (std::none_of(profile.processes.begin(), profile.processes.end(), is_beyond)) {
    return std::nullopt;
  }
  return Diagnostic(DiagnosticId::more_ranks,
                    fmt::format("the job had more than the {} given", counted(claimed, "rank")));
}

bool are_duplicates(const ProcessProfile& first, const ProcessProfile& second) {
  const trace::Process& a = first.summary;
  const trace::Process& b = second.summary;
  if (!a.rank || a.rank != b.rank) return false;
  // Under the guard, a rank's wrapper script and children have its rank too, so only a copy of the
  // same process is a duplicate.
  return !a.guarded || (a.pid == b.pid && a.start == b.start);
}

Note duplicate_ranks(const Profile& profile) {
  const auto& processes = profile.processes;
  const auto pair = std::adjacent_find(processes.begin(), processes.end(), are_duplicates);
  if (pair == processes.end()) return std::nullopt;
  const trace::Process& first = pair[0].summary;
  const trace::Process& second = pair[1].summary;
  return Diagnostic(
      DiagnosticId::duplicate_ranks,
      first.label() + " occurs twice: runs that overlap in time, or copies, were merged",
      {first.file.string(), second.file.string()});
}

using CalleesByFunction = std::map<LabelId, std::set<LabelId>>;

// For each annotated function that no other calls, the annotated functions that it calls.
CalleesByFunction callees_of_entry_points(const CallTree& tree) {
  CalleesByFunction callees;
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

// Whether the process has one of the entry point's callees at its top level, but not that function.
bool has_lost(const ProcessProfile& process, LabelId entry_point,
              const std::set<LabelId>& callees) {
  const std::vector<LabelId>& top = process.top_level;
  return std::find(top.begin(), top.end(), entry_point) == top.end() &&
         std::find_first_of(top.begin(), top.end(), callees.begin(), callees.end()) != top.end();
}

// Without the guard, a rank that ends inside its outermost function, as through MPI_Abort, may
// still close its trace. The spans that were open are then lost, which shows only beside the other
// ranks.
Note lost_callers(const Profile& profile) {
  std::vector<const ProcessProfile*> ranks;
  std::map<std::string_view, std::set<LabelId>> outermost_by_program;
  for (const ProcessProfile& process : profile.processes) {
    const trace::Process& summary = process.summary;
    if (summary.guarded || summary.state != trace::State::whole || !summary.rank) continue;
    ranks.push_back(&process);
    outermost_by_program[summary.program].insert(process.outermost);
  }
  CalleesByFunction callees = callees_of_entry_points(profile.tree);
  std::vector<std::string> lines;
  bool lost_main = false;
  for (const ProcessProfile* rank : ranks) {
    for (const LabelId function : outermost_by_program[rank->summary.program]) {
      if (!has_lost(*rank, function, callees[function])) continue;
      const std::string name = profile.function_name(function);
      lines.push_back(fmt::format("{0} has the callees of {1}, but not {1} itself",
                                  rank->summary.label(), name));
      if (name == "main") lost_main = true;
      break;
    }
  }
  if (lines.empty()) return std::nullopt;
  const Diagnostic note(
      DiagnosticId::lost_callers,
      counted(lines.size(), "rank") + " ended inside annotated functions, whose spans are lost",
      first_few(lines));
  // Ranks may play different parts, but all of them pass through main.
  return lost_main ? note.with_severity(Severity::error) : note;
}

Note irregular_spans(DiagnosticId id, const CountsByName& spans, std::string_view what) {
  if (spans.empty()) return std::nullopt;
  std::uint64_t all = 0;
  std::vector<std::string> lines;
  for (const auto& [function, count] : spans) {
    all += count;
    lines.push_back(fmt::format("{}: {}", function, counted(count, "call")));
  }
  return Diagnostic(id, fmt::format("{} {}", counted(all, "span"), what), first_few(lines));
}

Note wrapped_offsets(const Profile& profile) {
  std::vector<std::string> lines;
  for (const auto& [function_and_key, overflows] : profile.overflows) {
    const auto& [function, key] = function_and_key;
    const std::string actual =
        overflows.actual ? fmt::format(" where the I/O call had {}", *overflows.actual) : "";
    lines.push_back(fmt::format(R"({}: "{}" is {}{} ({}))", function, key, overflows.recorded,
                                actual, counted(overflows.count, "event")));
  }
  if (lines.empty()) return std::nullopt;
  return Diagnostic(DiagnosticId::wrapped_offsets,
                    "offsets or sizes of 2 GiB or more have wrapped around in 32-bit tags",
                    first_few(lines));
}

bool has_no_call_of(const ProcessProfile& process, Layer layer) {
  return process.summary.layers_called.count(layer) == 0;
}

// A library whose calls only a DFTracer that was built for it records.
struct IoLibrary {
  std::string_view title;
  bool IoLibraries::*is_used;
  Layer layer;
  std::string_view build_option;
};

constexpr IoLibrary io_libraries[] = {
    {"MPI-IO", &IoLibraries::mpi_io, Layer::mpi_io, dftracer::mpi_layer},
    {"HDF5", &IoLibraries::hdf5, Layer::hdf5, dftracer::hdf5_layer},
};

bool has_support(const trace::Process& process, const IoLibrary& library) {
  return contains(process.layers, library.build_option) ||
         contains(process.unused_core, library.build_option);
}

bool uses_hdf5_from_python(const ProcessProfile& process) {
  return process.uses.hdf5 && starts_with(file_name(process.executable), "python");
}

Note layer_not_recorded(const Profile& profile) {
  std::set<std::string_view> unsupported;
  std::set<std::string_view> mismatched;
  for (const ProcessProfile& process : profile.processes) {
    const trace::Process& summary = process.summary;
    for (const IoLibrary& library : io_libraries) {
      if (!(process.uses.*library.is_used) || !has_no_call_of(process, library.layer)) continue;
      if (!has_support(summary, library)) {
        unsupported.insert(library.title);
      } else if (summary.late_library.empty()) {
        mismatched.insert(library.title);
      } else {
        return trace::library_loaded_late(summary.late_library);
      }
    }
  }
  const auto message = [](const std::set<std::string_view>& titles, const char* how) {
    return fmt::format("the program's {} calls are not in the trace: this DFTracer was built {}",
                       fmt::join(titles, " and "), how);
  };
  if (!unsupported.empty()) {
    unsupported.insert(mismatched.begin(), mismatched.end());
    Diagnostic note(DiagnosticId::layer_not_recorded, message(unsupported, "without that support"));
    if (std::any_of(profile.processes.begin(), profile.processes.end(), uses_hdf5_from_python)) {
      note.help += ", and build h5py against that HDF5, since its wheels carry their own";
    }
    return note;
  }
  if (mismatched.empty()) return std::nullopt;
  return Diagnostic(DiagnosticId::layer_not_recorded,
                    message(mismatched, "for another MPI or HDF5 than the program's"), {},
                    "their bytes still count; to record the calls too, build both with the same "
                    "libraries (h5py's wheels carry an HDF5 of their own)");
}

bool has_fortran_spans(const Profile& profile) {
  return std::any_of(
      profile.processes.begin(), profile.processes.end(), [](const ProcessProfile& process) {
        return process.summary.events_by_category.count(dftracer::category::fortran_app) != 0;
      });
}

Note fortran_mpi_io(const Profile& profile) {
  const auto is_unrecorded = [](const ProcessProfile& process) {
    return process.uses.fortran_mpi_io && has_no_call_of(process, Layer::mpi_io);
  };
  if (std::none_of(profile.processes.begin(), profile.processes.end(), is_unrecorded)) {
    return std::nullopt;
  }
  Diagnostic note(
      DiagnosticId::fortran_mpi_io,
      "the program's MPI-IO calls are not in the trace: from Fortran, they bypass DFTracer");
  if (has_fortran_spans(profile)) {
    note.help = "their bytes still count; the rest of their time is their callers' own time";
  }
  return note;
}

// HDF5 is written in C, so its MPI calls are recorded. A Fortran program's trace then seems to hold
// its communication, although it has none of the program's own. Every program starts and ends MPI
// itself, so the lack of those calls gives that away.
Note fortran_mpi(const Report& report) {
  if (!has_fortran_spans(report.profile)) return std::nullopt;
  bool has_mpi_call = false;
  for (const auto& [label, totals] : report.functions) {
    if (label.layer != Layer::mpi) continue;
    if (is_one_of(label.name, {"MPI_Init", "MPI_Init_thread", "MPI_Finalize"})) return std::nullopt;
    has_mpi_call = true;
  }
  if (!has_mpi_call) return std::nullopt;
  return Diagnostic(
      DiagnosticId::fortran_mpi,
      "the program's own MPI calls are not in the trace: from Fortran, they bypass DFTracer");
}

Note not_in_source(const Coverage& coverage) {
  const std::vector<std::string>& names = coverage.not_in_source;
  if (names.empty()) return std::nullopt;
  return Diagnostic(DiagnosticId::not_in_source,
                    fmt::format("the source has no annotation for {} of the trace",
                                counted(names.size(), "function")),
                    first_few(names));
}

// No main fired, although one is annotated in a file in which other annotations did.
Note main_missing(const Coverage& coverage) {
  std::set<std::string_view> files_that_ran;
  std::vector<const Annotation*> mains;
  for (const Annotation& annotation : coverage.annotations) {
    if (annotation.firing == Firing::fired) files_that_ran.insert(annotation.file);
    if (annotation.qualified_name != "main") continue;
    if (annotation.firing != Firing::never) return std::nullopt;
    mains.push_back(&annotation);
  }
  for (const Annotation* main : mains) {
    if (main->conditional || files_that_ran.count(main->file) == 0) continue;
    Diagnostic note(DiagnosticId::main_missing,
                    "main is annotated but not in the trace, so its callees stand at the top level",
                    {trace::exit_gap});
    note.place = Place{main->file, main->line};
    return note;
  }
  return std::nullopt;
}

}  // namespace

void add_notes(const UserClaims& claims, Report& report) {
  std::vector<Diagnostic>& diagnostics = report.diagnostics;
  const auto add = [&diagnostics](Note note) {
    if (note) diagnostics.push_back(std::move(*note));
  };
  // This one leads, because it says which run all the others are about.
  const Note runs = claims.chose_run ? std::nullopt : several_runs(report.runs);
  if (runs) diagnostics.insert(diagnostics.begin(), *runs);

  const Profile& profile = report.profile;
  add(lost_callers(profile));
  if (claims.ranks) add(more_ranks(profile, *claims.ranks));
  // Runs that were merged on purpose have the same ranks.
  if (report.run_shown) add(duplicate_ranks(profile));
  add(irregular_spans(DiagnosticId::open_at_fini, profile.irregular.open_at_fini,
                      "ended only at FINI; that time is left out of the totals"));
  add(irregular_spans(DiagnosticId::unended_spans, profile.irregular.abandoned,
                      "had no END, and lasted until their callers ended"));
  add(irregular_spans(DiagnosticId::crossing_spans, profile.irregular.crossing,
                      "began inside another span and ended after it, so callers are unsure"));
  add(wrapped_offsets(profile));
  add(layer_not_recorded(profile));
  add(fortran_mpi_io(profile));
  add(fortran_mpi(report));

  if (!report.coverage) return;
  add(not_in_source(*report.coverage));
  if (report.complete() && !report.guarded) add(main_missing(*report.coverage));
}

}  // namespace dft::report
