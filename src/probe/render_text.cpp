#include <fmt/format.h>

#include <algorithm>

#include "probe/render.h"
#include "probe/run/advice.h"
#include "trace/gaps.h"
#include "trace/verdict.h"

namespace dft::probe {
namespace {

std::string stage_line(const Stage& stage, Style style) {
  const auto* word = stage.outcome == Outcome::ok       ? "ok"
                     : stage.outcome == Outcome::failed ? "FAIL"
                                                        : "skipped";
  const auto colour = stage.outcome == Outcome::ok       ? Colour::green
                      : stage.outcome == Outcome::failed ? Colour::red
                                                         : Colour::dim;
  const auto gap = stage.detail.empty() ? 0 : 9 - std::string_view(word).size();
  return fmt::format("{:<9}{}{:{}}{}\n", stage.name, style.paint(colour, word), "", gap,
                     printable(stage.detail));
}

// A line for each folder, with the libraries' short names.
std::string library_lines(const std::vector<LoadedLibrary>& libraries, Style style) {
  std::vector<std::pair<std::string, Words>> folders;
  for (const auto& [name, path] : libraries) {
    const auto folder = path.empty() ? "not found" : path.substr(0, path.rfind('/'));
    auto group = std::find_if(folders.begin(), folders.end(), [&](auto& one) {
      return one.first == folder || same_file(one.first, folder);
    });
    if (group == folders.end()) group = folders.insert(group, {folder, {}});
    auto brief = name.substr(0, name.find(".so"));
    constexpr std::size_t hash_length = 9;  // A wheel's names end like "-00dd0a0e".
    if (brief.size() > hash_length &&
        brief.find_last_not_of("0123456789abcdef") == brief.size() - hash_length &&
        brief[brief.size() - hash_length] == '-') {
      brief.resize(brief.size() - hash_length);
    }
    if (std::count(group->second.begin(), group->second.end(), brief) == 0)
      group->second.push_back(brief);
  }
  std::string text;
  for (const auto& [folder, names] : folders) {
    text += fmt::format("{:18}{}\n", "",
                        style.paint(Colour::dim, printable(folder + ": " + join(names, " "))));
  }
  return text;
}

bool has_error_among(const Diagnostics& diagnostics, bool about_calls) {
  return std::any_of(diagnostics.begin(), diagnostics.end(), [about_calls](const Diagnostic& one) {
    if (one.severity != Severity::error || one.id == DiagnosticId::not_linked ||
        one.id == DiagnosticId::dftracer_dropped)
      return false;
    return about_calls == (one.id == DiagnosticId::name_clash);
  });
}

}  // namespace

std::string to_text(const Check& check, Style style) {
  std::vector<LoadedLibrary> libraries;
  for (const auto& one : check.languages) append(libraries, one.libraries);
  std::string text;
  for (const auto& stage : check.stages) {
    text += stage_line(stage, style);
    if (stage.name == "load") text += library_lines(libraries, style);
  }
  if (!check.kept_folder.empty()) text += "files kept in " + printable(check.kept_folder) + "\n";
  return text;
}

std::string to_text(const Listing& listing, Style style) {
  std::size_t width = 0;
  for (const auto& candidate : listing.candidates) width = std::max(width, candidate.origin.size());
  std::string text;
  for (const auto& [status, origin, path, detail] : listing.candidates) {
    const auto colour = status == "taken"    ? Colour::green
                        : status == "usable" ? Colour::cyan
                                             : Colour::dim;
    text += style.paint(colour, fmt::format("{:<10}", printable(status)));
    text += printable(fmt::format("{:<{}}  {}: {}{}", origin, width, path,
                                  status == "rejected" ? "" : "DFTracer ", detail)) +
            "\n";
  }
  return text;
}

std::string to_text(const Audit& audit, Style style) {
  const auto outcome = [](bool fine) { return fine ? Outcome::ok : Outcome::failed; };
  const bool linked = !audit.core.empty();
  Stage link{"link", outcome(linked), audit.core};
  if (!linked && !audit.resolves)
    link = {"link", Outcome::skipped, "unknown, since it does not load"};
  Stage load{"load", outcome(!has_error_among(audit.diagnostics, false)), ""};
  if (load.outcome == Outcome::ok)
    load.detail =
        audit.resolves_unaided ? "with an empty environment" : "only with this LD_LIBRARY_PATH";

  Words called;
  if (audit.calls.init) called.emplace_back("INIT");
  if (audit.calls.annotations) called.emplace_back("annotations");
  if (audit.calls.fini) called.emplace_back("FINI");
  Stage calls{"calls", outcome(!has_error_among(audit.diagnostics, true)),
              "found: " + (called.empty() ? "none" : join(called, ", "))};
  if (!linked || !audit.resolves)
    calls = {"calls", Outcome::skipped, audit.resolves ? "link failed" : "load failed"};

  if (audit.declined) {
    for (Stage* stage : {&link, &load, &calls})
      *stage = {stage->name, Outcome::skipped, "the loader was not asked"};
  }

  auto others = audit.libraries;
  others.erase(std::remove_if(others.begin(), others.end(),
                              [&](auto& one) { return linked && one.path == audit.core; }),
               others.end());
  return stage_line(link, style) + stage_line(load, style) + library_lines(others, style) +
         stage_line(calls, style);
}

std::string to_text(const RunPlan& plan) {
  // Any other name would be a command to the shell that reads this.
  const auto is_plain = [](const std::string& name) {
    return name.find_first_not_of(
               "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_") ==
           std::string::npos;
  };
  std::string text;
  for (const auto& name : plan.unsets) {
    if (is_plain(name)) text += "unset " + name + "\n";
  }
  for (const auto& [name, value] : plan.exports) {
    if (is_plain(name)) text += fmt::format("export {}={}\n", name, shell_quote(value));
  }
  return text;
}

std::string to_text(const Run& run, Style style) {
  if (run.result.ending == Ending::not_started) return {};
  std::string text;
  if (!run.result.ok())
    text += stage_line({"run", Outcome::failed, "the command " + run.result.describe()}, style);
  if (run.submitted)
    return stage_line(
        {"trace", Outcome::skipped, "the job is queued, and will write to " + run.folder}, style);
  const bool lost = has_error(run.diagnostics());
  std::string detail =
      run.processes.empty() ? "no process was traced" : trace::describe(run.processes);
  if (!lost && trace::bytes_are_lower_bound(run.processes)) detail += "; bytes are a lower bound";
  text += stage_line({"trace", lost ? Outcome::failed : Outcome::ok, detail}, style);
  if (const auto programs = traced_programs(run.processes); programs.size() > 1)
    text += fmt::format("{:18}{}\n", "", printable(join(first_few(programs), ", ")));
  return text;
}

}  // namespace dft::probe
