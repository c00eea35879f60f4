#include "report/analysis/reservations.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/text.h"
#include "support/units.h"

namespace dft::report {
namespace {

bool has_diagnostic(const Report& report, DiagnosticId id) {
  return std::any_of(report.diagnostics.begin(), report.diagnostics.end(),
                     [id](const Diagnostic& each) { return each.id == id; });
}

std::string completeness_of(const Report& report) {
  if (!report.complete()) return "Incomplete";
  std::vector<std::string_view> reservations;
  if (has_diagnostic(report, DiagnosticId::killed)) {
    reservations.emplace_back("a signal ended it early");
  }
  if (has_diagnostic(report, DiagnosticId::untraced_child)) {
    reservations.emplace_back("forked children are missing");
  }
  if (report.bytes_are_lower_bound) reservations.emplace_back("bytes are a lower bound");
  if (reservations.empty()) return "Complete";
  return fmt::format("Complete, but {}", fmt::join(reservations, " and "));
}

// "run 3 of 3; 1 other is incomplete", or "3 runs merged"
std::string place_among_runs(const Report& report) {
  if (!report.run_shown) return fmt::format("{} runs merged", report.runs.size());
  std::size_t incomplete = 0;
  for (std::size_t number = 1; number <= report.runs.size(); ++number) {
    if (number != *report.run_shown && !report.runs[number - 1].complete) ++incomplete;
  }
  std::string text = fmt::format("run {} of {}", *report.run_shown, report.runs.size());
  if (incomplete != 0) text += "; " + counted(incomplete, "other is", "others are") + " incomplete";
  return text;
}

Nanoseconds time_in_comp(const Report& report, std::string_view comp) {
  for (const auto& [name, totals] : report.by_comp) {
    if (name == comp) return totals.exclusive;
  }
  return 0;
}

bool has_call_of(const Report& report, Layer layer) {
  return std::any_of(report.functions.begin(), report.functions.end(),
                     [layer](const FunctionTotals& each) { return each.label.layer == layer; });
}

bool is_parallel_job(const Profile& profile) {
  return std::any_of(profile.processes.begin(), profile.processes.end(),
                     [](const ProcessProfile& each) { return each.summary.rank.value_or(0) > 0; });
}

// What unexplained time is outside of, and what it may be in the program's language.
const char* unexplained_time(const Report& report) {
  const auto is_compiled = [](const FunctionTotals& each) { return each.label.is_compiled(); };
  if (std::any_of(report.functions.begin(), report.functions.end(), is_compiled)) {
    return "spans: start-up, MPI_Init, or a main that is not annotated";
  }
  if (has_call_of(report, Layer::application)) {
    return "spans: Python's start-up, imports, or code that is not decorated";
  }
  return "calls: `dft-cc --annotate` or pydftracer shows its functions";
}

}  // namespace

std::string verdict_of(const Report& report) {
  if (report.runs.size() < 2) return completeness_of(report);
  return fmt::format("{} ({})", completeness_of(report), place_among_runs(report));
}

std::vector<std::string> remarks_on_time(const Report& report) {
  // The shares of the wall time from which a remark is worth its line.
  constexpr double least_hidden_tracing = 0.02;
  constexpr double least_unexplained = 0.25;

  std::vector<std::string> remarks;
  if (!report.guarded) {
    remarks.emplace_back(
        "made without the guard: "
        "DFTracer misses some I/O, and its cost counts as the program's time");
  }

  const Nanoseconds hidden_tracing =
      report.overhead - std::min(report.overhead, time_in_comp(report, comp::tracing));
  if (ratio_of(hidden_tracing, report.wall_time) >= least_hidden_tracing) {
    remarks.push_back(fmt::format(
        "tracing took {} in all, {} of it on other threads or inside MPI and HDF5 calls",
        duration_text(report.overhead), duration_text(hidden_tracing)));
  }

  const bool is_annotated = has_call_of(report, Layer::application);
  if (is_annotated && is_parallel_job(report.profile) && !has_call_of(report, Layer::mpi)) {
    remarks.emplace_back(
        "the traces hold no MPI call, so communication counts as the own time of its callers");
  }

  if (ratio_of(time_in_comp(report, comp::unexplained), report.wall_time) >= least_unexplained) {
    remarks.push_back(fmt::format("unexplained time is outside all {}", unexplained_time(report)));
  }
  return remarks;
}

}  // namespace dft::report
