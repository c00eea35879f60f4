#include "probe/locate/locate.h"

#include <algorithm>
#include <map>

#include "support/files.h"

namespace dft::probe {
namespace {

Command resolver_command(const LocateOptions& options, const Words& query) {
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
  Command command({options.dft_config});
  for (const auto& [flag, value] :
       {std::pair{"--root", &options.root}, std::pair{"--project", &options.project},
        std::pair{"--python", &options.python}}) {
    if (!value->empty()) append(command.argv, {flag, *value});
  }
  append(command.argv, query);
  command.timeout = options.timeout;
  return command;
}

Diagnostic resolver_failure(const Command& command, const ProcessResult& result) {
  if (result.ending == Ending::timed_out)
    return timed_out("the search for DFTracer", command, result);
  return {DiagnosticId::kit_incomplete, "dft-config " + result.describe(),
          command_evidence(command, result),
          "install the kit again: dft-config belongs in the same folder as dft-probe"};
}

// The resolver reports a problem by name. A name that we lack means that it is from another kit.
DiagnosticId id_of_problem(const std::string& name) {
  return find_diagnostic(name).value_or(DiagnosticId::kit_incomplete);
}

// Such as a mistyped hint that the search passed over.
Diagnostics resolver_warnings(const std::string& text) {
  Diagnostics warnings;
  for (const auto& line : split(text, '\n')) {
    if (starts_with(line, "warning[")) {
      const Diagnostic problem(id_of_problem(between(line, "[", "]")), between(line, "]: "));
      warnings.push_back(problem.with_severity(Severity::warning));
    }
    if (starts_with(line, "  help: ") && !warnings.empty())
      warnings.back().help = between(line, "help: ");
  }
  return warnings;
}

}  // namespace

Location parse_description(std::string_view text) {
  std::map<std::string, Words> values;
  for (const auto& line : split(text, '\n'))
    values[line.substr(0, line.find('='))].push_back(between(line, "="));
  const auto value = [&values](const char* key) { return join(values[key], " "); };
  if (!value("error").empty()) {
    return {std::nullopt,
            {{id_of_problem(value("error")), value("message"), values["evidence"], value("help")}}};
  }
  if (value("core").empty()) return {};
  return {Install{value("version"), value("version_exact") == "yes", value("origin"),
                  value("location"), value("layout"), value("prefix"), value("includedir"),
                  value("libdir"), value("core"), value("preload"), split(value("features"), ' '),
                  values["cflag"], values["ldflag"], values["lib"], values["forced"]},
          {}};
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

std::string locate_preload(const LocateOptions& options) {
  const auto result = run_captured(resolver_command(options, {"--preload"}));
  return result.ok() ? result.out.substr(0, result.out.find('\n')) : "";
}

Listing list_installs(const LocateOptions& options) {
  const auto command = resolver_command(options, {"--list"});
  const auto result = run_captured(command);
  if (result.ending != Ending::exited) return {{}, {resolver_failure(command, result)}};
  Listing listing;
  for (const auto& line : split(result.out, '\n')) {
    auto fields = split(line, '\t');
    fields.resize(4);
    listing.candidates.push_back({fields[0], fields[1], fields[2], fields[3]});
  }
  const auto taken = [](const Candidate& candidate) { return candidate.status == "taken"; };
  if (std::none_of(listing.candidates.begin(), listing.candidates.end(), taken)) {
    listing.diagnostics = locate(options, TemporaryFolder("dft-probe").path()).diagnostics;
    // The candidates are the evidence.
    if (!listing.candidates.empty()) {
      for (auto& diagnostic : listing.diagnostics) diagnostic.evidence.clear();
    }
  }
  const auto is_root = [](const Candidate& candidate) {
    return contains(candidate.origin, "_ROOT");
  };
  if (const auto root = std::find_if(listing.candidates.begin(), listing.candidates.end(), is_root);
      root != listing.candidates.end()) {
    listing.diagnostics.push_back(
        {DiagnosticId::root_is_exclusive, root->origin + " is set, so no other place is searched"});
  }
  return listing;
}

}  // namespace dft::probe
