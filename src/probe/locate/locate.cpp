#include "probe/locate/locate.h"

#include <algorithm>
#include <array>
#include <map>

#include "support/files.h"

namespace dft::probe {
namespace {

void require_valid(const LocateOptions& options) {
  std::error_code missing;
  if (!options.python.empty() && !find_program(options.python)) {
    throw InputError(DiagnosticId::usage,
                     "--python needs an interpreter, and " + options.python + " is no program",
                     "name one such as .venv/bin/python, or a folder with --root");
  }
  if (!options.project.empty() && !std::filesystem::is_directory(options.project, missing)) {
    throw InputError(DiagnosticId::usage, "the project " + options.project + " is not a folder",
                     "name the project's top folder");
  }
  if (!options.root.empty() && std::filesystem::is_regular_file(options.root, missing)) {
    throw InputError(DiagnosticId::usage, "the root " + options.root + " is a file",
                     "name a folder, or an interpreter with --python");
  }
}

Command resolver_command(const LocateOptions& options, const Words& query) {
  require_valid(options);
  Command command({options.dft_config});
  if (!options.root.empty()) append(command.argv, {"--root", options.root});
  if (!options.root_origin.empty()) append(command.argv, {"--root-origin", options.root_origin});
  if (!options.project.empty()) append(command.argv, {"--project", options.project});
  if (!options.python.empty()) append(command.argv, {"--python", options.python});
  append(command.argv, query);
  command.timeout = options.timeout;
  return command;
}

Diagnostic resolver_failure(const Command& command, const ProcessResult& result) {
  if (result.ending == Ending::timed_out) {
    return timed_out("the search for DFTracer", command, result);
  }
  return {DiagnosticId::kit_incomplete, "dft-config " + result.describe(),
          command_evidence(command, result),
          "install the kit again: dft-config belongs in the same folder as dft-probe"};
}

// The resolver reports a problem by name. A name that we lack means that it is from another kit.
DiagnosticId id_of_problem(const std::string& name) {
  return find_diagnostic(name).value_or(DiagnosticId::kit_incomplete);
}

// Reads the warnings on its standard error, such as for a mistyped hint that it passed over:
//   warning[wrong-root]: DFTRACER_DIR is passed over: /opt/typo: no such folder
//     help: correct DFTRACER_DIR, or unset it
Diagnostics resolver_warnings(const std::string& text) {
  Diagnostics warnings;
  for (const auto& line : split(text, '\n')) {
    if (starts_with(line, "warning[")) {
      const Diagnostic problem(id_of_problem(between(line, "[", "]")), after(line, "]: "));
      warnings.push_back(problem.with_severity(Severity::warning));
    }
    if (starts_with(line, "  help: ") && !warnings.empty()) {
      warnings.back().help = after(line, "help: ");
    }
  }
  return warnings;
}

// A line of --list has the status, the origin, the path and the detail, with tabs between them.
Candidate parse_candidate(const std::string& line) {
  Words fields = split(line, '\t');
  fields.resize(4);
  Candidate candidate{CandidateStatus::rejected, fields[1], fields[2], fields[3]};
  for (const auto status : {CandidateStatus::taken, CandidateStatus::usable}) {
    if (fields[0] == name_of(status)) candidate.status = status;
  }
  return candidate;
}

// An active venv is often also the project's, and python3 then imports from its lib folder.
bool repeats(const Candidate& later, const Candidate& earlier) {
  if (later.detail != earlier.detail) return false;
  if (later.path == earlier.path) return true;
  std::error_code unreadable;
  const std::string below = std::filesystem::relative(later.path, earlier.path, unreadable);
  const bool is_its_package = later.status != CandidateStatus::rejected &&
                              starts_with_any(below, {"lib/python", "lib64/python"});
  return below == "." || is_its_package;
}

Diagnostics explain_none_taken(const LocateOptions& options,
                               const std::vector<Candidate>& candidates) {
  const auto is_taken = [](const Candidate& one) { return one.status == CandidateStatus::taken; };
  if (std::any_of(candidates.begin(), candidates.end(), is_taken)) return {};
  Diagnostics reasons = locate_libraries(options).diagnostics;
  // The evidence would only repeat the candidates.
  if (!candidates.empty()) {
    for (Diagnostic& reason : reasons) reason.evidence.clear();
  }
  return reasons;
}

// A root in the environment is easily forgotten, unlike one on the command line.
Diagnostics explain_root_variable(const std::vector<Candidate>& candidates) {
  for (const Candidate& candidate : candidates) {
    if (!is_one_of(candidate.origin, {"DFTRACER_ROOT", "Dftracer_ROOT"})) continue;
    return {Diagnostic(DiagnosticId::root_is_exclusive,
                       candidate.origin + " is set, so no other place is searched")};
  }
  return {};
}

}  // namespace

std::string name_of(CandidateStatus status) {
  constexpr std::array names{"taken", "usable", "rejected"};
  return names.at(static_cast<std::size_t>(status));
}

// The text has KEY=VALUE lines. A list repeats its key, so that each flag stays whole.
Location parse_description(std::string_view text) {
  std::map<std::string, Words> values;
  for (const auto& line : split(text, '\n')) {
    values[line.substr(0, line.find('='))].push_back(after(line, "="));
  }
  const auto value = [&values](const char* key) { return join(values[key], " "); };
  Location location;
  if (!value("error").empty()) {
    location.diagnostics.emplace_back(id_of_problem(value("error")), value("message"),
                                      values["evidence"], value("help"));
    return location;
  }
  if (value("core").empty()) return location;
  Install& install = location.install.emplace();
  install.version = value("version");
  install.version_exact = value("version_exact") == "yes";
  install.origin = value("origin");
  install.location = value("location");
  install.layout = value("layout");
  install.prefix = value("prefix");
  install.includedir = value("includedir");
  install.libdir = value("libdir");
  install.core = value("core");
  install.preload = value("preload");
  install.features = split(value("features"), ' ');
  install.cflags = values["cflag"];
  install.ldflags = values["ldflag"];
  install.libs = values["lib"];
  install.forced = values["forced"];
  return location;
}

Location locate(const LocateOptions& options, const std::filesystem::path& work_folder) {
  auto command = resolver_command(options, {"--describe"});
  if (!work_folder.empty()) append(command.argv, {"--work-dir", work_folder.string()});
  const auto result = run_captured(command);
  auto location = parse_description(result.out);
  if (location.diagnostics.empty() && (!location.install || !result.ok())) {
    return {std::nullopt, {resolver_failure(command, result)}};
  }
  append(location.diagnostics, resolver_warnings(result.err));
  return location;
}

Location locate_libraries(const LocateOptions& options) {
  const TemporaryFolder work("dft-probe");
  return locate(options, work.path());
}

std::string locate_preload(const LocateOptions& options) {
  const auto result = run_captured(resolver_command(options, {"--preload"}));
  return result.ok() ? first_line(result.out) : "";
}

Listing list_installs(const LocateOptions& options) {
  const auto command = resolver_command(options, {"--list"});
  const auto result = run_captured(command);
  if (result.ending != Ending::exited) return {{}, {resolver_failure(command, result)}};
  Listing listing;
  for (const auto& line : split(result.out, '\n')) {
    const Candidate candidate = parse_candidate(line);
    const auto is_same = [&](const Candidate& earlier) { return repeats(candidate, earlier); };
    if (std::none_of(listing.candidates.begin(), listing.candidates.end(), is_same)) {
      listing.candidates.push_back(candidate);
    }
  }
  listing.diagnostics = explain_none_taken(options, listing.candidates);
  append(listing.diagnostics, explain_root_variable(listing.candidates));
  return listing;
}

}  // namespace dft::probe
