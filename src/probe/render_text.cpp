#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "probe/render.h"
#include "report/output/text.h"
#include "support/kit.h"
#include "support/table.h"

namespace dft::probe {
namespace {

// ---- Stages

// The widths are fixed, so that the output of all commands lines up.
Table stage_table() {
  constexpr std::size_t width = std::string_view("skipped").size();
  return Table({Column::left().exactly(width), Column::left().exactly(width), Column::left()});
}

Cell status_cell(Status status) {
  if (status == Status::ok) return {Colour::green, "ok"};
  if (status == Status::failed) return {Colour::red, "FAIL"};
  return {Colour::dim, "skipped"};
}

void add_stage(Table& table, const StageResult& stage) {
  table.add_row({name_of(stage.id), status_cell(stage.status), stage.detail});
}

// Gives "libbrahma" for "libbrahma.so.1", and for a wheel's "libbrahma-00dd0a0e.so.1".
std::string short_name(const std::string& library) {
  constexpr std::size_t hash_digits = 8;
  std::string name = library.substr(0, library.find(".so"));
  const std::size_t dash = name.find_last_not_of("0123456789abcdef");
  const bool has_hash =
      dash != std::string::npos && name[dash] == '-' && name.size() - dash - 1 == hash_digits;
  if (has_hash) name.resize(dash);
  return name;
}

// Adds a row for each folder, in the order in which the folders first appear.
void add_libraries(Table& table, const std::vector<LibraryPlace>& libraries) {
  struct Group {
    std::string folder;
    Words names;
  };
  std::vector<Group> groups;
  for (const auto& [name, path] : libraries) {
    const std::string folder = path.empty() ? "not found" : path.substr(0, path.rfind('/'));
    auto group = std::find_if(groups.begin(), groups.end(), [&](const Group& one) {
      return one.folder == folder || same_file(one.folder, folder);
    });
    if (group == groups.end()) group = groups.insert(group, {folder, {}});
    add_once(group->names, short_name(name));
  }
  for (const auto& [folder, names] : groups) {
    table.add_row({"", "", Cell(Colour::dim, folder + ": " + join(names, " "))});
  }
}

std::string stages_text(const std::vector<StageResult>& stages,
                        const std::vector<LibraryPlace>& libraries, Style style) {
  Table table = stage_table();
  for (const StageResult& stage : stages) {
    add_stage(table, stage);
    if (stage.id == StageId::load) add_libraries(table, libraries);
  }
  return table.render(style);
}

// ---- A run

std::string diagnostics_text(const Diagnostics& diagnostics, Style style) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += render(diagnostic, style);
  return text;
}

// Such as "app x1" and "bash x2".
Words traced_programs(const std::vector<trace::Process>& processes) {
  std::map<std::string, std::size_t> copies;
  for (const auto& process : processes) {
    const std::string name = file_name(process.command.substr(0, process.command.find(' ')));
    if (!process.forked && !name.empty()) ++copies[name];
  }
  Words parts;
  for (const auto& [name, count] : copies) parts.push_back(fmt::format("{} x{}", name, count));
  return parts;
}

std::string run_stages_text(const RunResult& run, Style style) {
  Table table = stage_table();
  for (const StageResult& stage : run.stages) add_stage(table, stage);
  const Words programs = traced_programs(run.processes);
  if (programs.size() > 1 && !run.submitted) {
    table.add_row({"", "", join(first_few(programs), ", ")});
  }
  return table.render(style);
}

std::string run_without_report(const RunResult& run, const std::string& page, Style style) {
  std::string text = run_stages_text(run, style) + diagnostics_text(run.diagnostics(), style);
  if (!page.empty()) text += printable(page) + " was not written\n";
  if (!run.next_step.empty()) text += "next: " + printable(run.next_step) + "\n";
  return text;
}

// The report has its own verdict on the traces, so ours is left out.
std::string run_with_report(const RunResult& run, const report::Report& report,
                            const std::string& page, Style style) {
  std::string text = diagnostics_text(run.findings, style);
  text += report::verdict_text(report, style);
  text += diagnostics_text(report.diagnostics, style);
  text += report::details_text(report, report::Length::one_screen, style);
  if (run.report.page_fault) {
    text += render(*run.report.page_fault, style);
  } else if (!page.empty()) {
    text += "wrote " + printable(page) + "\n";
  }
  text += "traces in " + printable(run.folder) + "\n";
  if (!run.command.ok()) text += run_stages_text(run, style);
  return text;
}

// A name with any other character would be a command to the shell that reads it.
bool is_shell_name(const std::string& name) {
  constexpr const char* allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  return name.find_first_not_of(allowed) == std::string::npos;
}

Colour colour_of(CandidateStatus status) {
  if (status == CandidateStatus::taken) return Colour::green;
  return status == CandidateStatus::usable ? Colour::cyan : Colour::dim;
}

}  // namespace

std::string to_text(const Check& check, Style style) {
  std::vector<LibraryPlace> libraries;
  for (const LanguageCheck& language : check.languages) append(libraries, language.libraries);
  std::string text = stages_text(check.stages, libraries, style);
  if (!check.kept_folder.empty()) text += "files kept in " + printable(check.kept_folder) + "\n";
  return text;
}

std::string to_text(const Listing& listing, Style style) {
  constexpr std::size_t status_width = std::string_view("rejected").size();
  Table table({Column::left().exactly(status_width), Column::left(), Column::left()});
  for (const auto& [status, origin, path, detail] : listing.candidates) {
    const std::string what = status == CandidateStatus::rejected ? detail : "DFTracer " + detail;
    table.add_row(
        {Cell(colour_of(status), name_of(status)), origin, fmt::format("{}: {}", path, what)});
  }
  return table.render(style);
}

std::string to_text(const Audit& audit, Style style) {
  // The stage link has already shown the core.
  std::vector<LibraryPlace> others;
  for (const LibraryPlace& library : audit.libraries) {
    if (audit.core.empty() || library.path != audit.core) others.push_back(library);
  }
  return stages_text(audit.stages, others, style);
}

std::string to_text(const installer::Installation& installation, Style style) {
  if (!installation.install) return {};
  const Install& install = *installation.install;
  const char* outcome = installation.was_there ? "already installed" : "installed";
  std::string text = fmt::format("{}: DFTracer {} with {} in {}\n",
                                 style.paint(Colour::green, outcome), printable(install.version),
                                 join(install.features, " and "), printable(install.prefix));
  if (!installation.was_there) {
    text += fmt::format("proved: a test program's trace holds {}\n",
                        join(installation.proved_events, " and "));
  }
  if (installation.is_taken) {
    return text + "next: builds in this environment now take it; configure and link again\n";
  }
  return text + fmt::format("next: export DFTRACER_ROOT={}, then configure and link again\n",
                            printable(shell_quote(install.prefix)));
}

std::string to_text(const vendor::Vendoring& vendoring, Style style) {
  constexpr std::size_t action_width = std::string_view("upgraded").size();
  Table table({Column::left().exactly(action_width), Column::left()});
  for (const auto& [file, action] : vendoring.changes) {
    if (action != vendor::Action::unchanged) table.add_row({name_of(action), file.string()});
  }
  std::string text = table.render(style);
  if (text.empty() && !vendoring.changes.empty()) {
    text = fmt::format("up to date with dftracer-kit {}\n", kit_version());
  }
  for (const auto& integration : vendoring.integrations) {
    if (integration.edits.empty()) {
      text += fmt::format("\nThe {} build has all the lines that it needs.\n",
                          integration.build_system);
    }
    for (const auto& edit : integration.edits) {
      text += fmt::format("\nIn {}, add {}:\n", edit.file, edit.where);
      for (const auto& line : edit.lines) text += fmt::format("    {}\n", printable(line));
    }
  }
  return text;
}

std::string to_text(const RunPlan& plan, Style /*style*/) {
  std::string text;
  for (const auto& name : plan.unsets) {
    if (is_shell_name(name)) text += "unset " + name + "\n";
  }
  for (const auto& [name, value] : plan.exports) {
    if (is_shell_name(name)) text += fmt::format("export {}={}\n", name, shell_quote(value));
  }
  return text;
}

std::string to_text(const RunResult& run, const RunPlan& plan, Style style) {
  const std::string& page = plan.options.report.html;
  std::string text;
  if (run.report.source_fault) {
    text = render(*run.report.source_fault, style) + "reporting without --source\n";
  }
  if (!run.report.content) return text + run_without_report(run, page, style);
  return text + run_with_report(run, *run.report.content, page, style);
}

}  // namespace dft::probe
