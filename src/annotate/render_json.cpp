#include "annotate/render_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
#include <set>
#include <unordered_map>

#include "annotate/project/tree.h"
#include "annotate/rules/check.h"
#include "annotate/rules/registry.h"
#include "support/json.h"
#include "support/kit.h"

namespace dft::annotate {
namespace {

Json entry_json(const ListedFunction& entry) {
  return {{"name", entry.name},
          {"qualified_name", entry.qualified_name},
          {"file", entry.place.file},
          {"line", entry.place.line},
          {"last_line", entry.last_line},
          {"return_lines", entry.return_lines},
          {"status", to_string(entry.choice.status)},
          {"reason", entry.choice.reason},
          {"comp", entry.choice.comp},
          {"does_io", entry.choice.does_io}};
}

std::string as_uri(std::string_view path) {
  std::string uri = starts_with(path, "/") ? "file://" : "";
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = std::isalnum(byte) != 0 || contains("/-._~", {&c, 1});
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

// The text of each file, by its path.
using Texts = std::unordered_map<std::string_view, const Text*>;

// SARIF counts characters, where a compiler counts bytes.
std::size_t column_in_characters(const Place& place, const Texts& texts) {
  const auto text = texts.find(place.file);
  if (text == texts.end()) return place.column;
  const std::string_view before =
      text->second->bytes().substr(text->second->begin_of_line(place.line), place.column - 1);
  return 1 + std::count_if(before.begin(), before.end(), starts_character);
}

Json sarif_result(const Diagnostic& diagnostic, const std::filesystem::path& base,
                  const Texts& texts) {
  Json result{{"ruleId", diagnostic.kind().name}, {"level", to_string(diagnostic.severity)}};
  result["message"]["text"] =
      diagnostic.help.empty() ? diagnostic.message : diagnostic.message + ": " + diagnostic.help;
  if (diagnostic.place) {
    Json& location = result["locations"][0]["physicalLocation"];
    location["artifactLocation"] = {
        {"uri", as_uri(std::filesystem::proximate(diagnostic.place->file, base).native())},
        {"uriBaseId", "SRCROOT"}};
    location["region"] = {{"startLine", diagnostic.place->line},
                          {"startColumn", column_in_characters(*diagnostic.place, texts)}};
  }
  return result;
}

Json sarif_rule(std::string_view name, std::string_view summary) {
  return {{"id", name}, {"shortDescription", {{"text", summary}}}};
}

// A run that could not check all of its input says why.
Json sarif_invocation(int exit_status, const std::vector<Diagnostic>& failures) {
  Json invocation{{"executionSuccessful", exit_status != exit_bad_input},
                  {"exitCode", exit_status}};
  for (const Diagnostic& failure : failures) {
    invocation["toolExecutionNotifications"].push_back(
        {{"level", "error"}, {"message", {{"text", failure.message}}}});
  }
  return invocation;
}

Json sarif_run(int exit_status, const std::vector<Diagnostic>& failures) {
  Json run;
  Json& driver = run["tool"]["driver"];
  driver = {{"name", "dft-annotate"}, {"version", kit_version()}};
  for (const Rule* rule : all_rules()) {
    driver["rules"].push_back(sarif_rule(rule->kind().name, rule->summary));
  }
  // A file that cannot be checked is a result too, and each result needs an entry among the rules.
  std::set<std::string_view> names;
  for (const Diagnostic& failure : failures) names.insert(failure.kind().name);
  for (const std::string_view name : names) {
    driver["rules"].push_back(sarif_rule(name, "The input can be checked"));
  }
  run["invocations"] = Json::array({sarif_invocation(exit_status, failures)});
  return run;
}

std::string sarif_text(const Json& run) {
  return json_text({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Json::array({run})}});
}

}  // namespace

std::string result_json(Subcommand subcommand, const CommandResult& result) {
  Json document = json_document(fmt::format("dft-annotate/{}", to_string(subcommand)));
  document["files"] = result.files;
  document["diagnostics"] = result.diagnostics;
  if (subcommand != Subcommand::list) document["changed_files"] = result.changed_files;
  if (!result.patch.empty()) document["patch"] = result.patch;
  if (subcommand == Subcommand::list || subcommand == Subcommand::apply) {
    Json functions = Json::array();
    for (const ListedFunction& entry : result.entries) functions.push_back(entry_json(entry));
    document["functions"] = std::move(functions);
  }
  return json_text(document);
}

std::string result_sarif(const CommandResult& result) {
  Json run = sarif_run(result.exit_status(), refusals(*result.project));
  const std::filesystem::path base = git_work_tree(result.root).value_or(result.root);
  run["originalUriBaseIds"]["SRCROOT"]["uri"] = as_uri((base / "").native());
  run["columnKind"] = "unicodeCodePoints";
  Texts texts;
  for (const auto& file : result.project->files()) texts.emplace(file->path(), &file->text());
  Json results = Json::array();
  for (const Diagnostic& diagnostic : result.diagnostics) {
    results.push_back(sarif_result(diagnostic, base, texts));
  }
  run["results"] = std::move(results);
  return sarif_text(run);
}

std::string failure_sarif(const Diagnostic& failure) {
  return sarif_text(sarif_run(exit_bad_input, {failure}));
}

}  // namespace dft::annotate
