#include "annotate/compile/source_result.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_map>

#include "annotate/compile/instrument.h"
#include "annotate/select/patterns.h"
#include "support/parallel.h"

namespace dft::annotate {
namespace {

constexpr Traits init_or_fini = starts_tracer | stops_tracer;
// This limits the namesake files and the lifecycle files, since each is parsed after an edit.
constexpr std::size_t most_related_files = 8;

// Gives a file's functions, taken in order, keys that survive edits elsewhere in the file.
class FunctionKeys {
 public:
  std::string next(const Function& function) {
    const std::string name = function.qualified_name();
    const int number = seen_[name]++;
    return fmt::format("{} {}", name, number);
  }

 private:
  std::unordered_map<std::string, int> seen_;
};

Digest token_digest_of(std::string_view text) {
  const auto [lexed, tokens] = lex(text);
  std::string significant;
  for (const Token& token : tokens) {
    // A single digit is kept, since control flow depends on the 0 or 1 in a loop's condition.
    const bool is_literal = token.is(Tok::string) || token.is(Tok::character) ||
                            (token.is(Tok::number) && token.text().size() > 1);
    significant += is_literal ? "\"" : token.text();
    significant += ' ';
  }
  for (const Directive& directive : lexed.directives) {
    significant.append(std::to_string(directive.next_token));
    significant.append(text.substr(directive.begin, directive.end - directive.begin));
  }
  for (const Comment& comment : lexed.tool_comments) significant.append(comment.text);
  return digest_of(significant);
}

FunctionFacts facts_of(const Project& project, const Function& function, const Choice& choice) {
  std::string calls;
  for (const Variant& variant : function.variants) {
    for (TokenIndex at = 0; at < variant.tokens.size(); ++at) {
      if (variant.tokens.is_call(at)) calls.append(variant.tokens[at].text()).push_back(' ');
    }
  }
  const CallGraph& graph = project.graph();
  FunctionFacts facts;
  facts.choice = choice;
  facts.lifecycle = graph.own_traits(function.node) & init_or_fini;
  facts.affects_safety = (graph.traits(function.node) & init_or_fini) != 0 ||
                         project.hazards().of(function).has_value();
  facts.calls = digest_of(calls);
  return facts;
}

// Functions that share a name get a tag to tell them apart, so an edited file is annotated beside
// one other file for each such name.
std::vector<std::string> namesake_files_of(const SourceFile& file, const Symbols& symbols) {
  const auto is_elsewhere = [&file](const Function* each) { return each->file != &file; };
  std::vector<std::string> locations;
  for (const Function& function : file.functions) {
    if (locations.size() == most_related_files) break;
    if (function.is_helper()) continue;
    const std::vector<const Function*>& all = symbols.find(function.name)->functions;
    const auto other = std::find_if(all.begin(), all.end(), is_elsewhere);
    if (other == all.end()) continue;
    const std::string& location = (*other)->file->location().native();
    if (std::count(locations.begin(), locations.end(), location) == 0) {
      locations.push_back(location);
    }
  }
  return locations;
}

// A main that leads to the author's own INIT gets none, so a file at either end is annotated beside
// those on the way. They are found by a short breadth-first search along direct calls.
std::vector<std::string> lifecycle_files_of(const SourceFile& file, const CallGraph& graph) {
  constexpr std::size_t most_visited = 64;
  std::vector<NodeIndex> nodes;
  for (const Function& function : file.functions) {
    if ((graph.own_traits(function.node) & init_or_fini) != 0 || function.is_main()) {
      nodes.push_back(function.node);
    }
  }
  const auto follow = [&](const std::vector<CallEdge>& edges) {
    for (const CallEdge& edge : edges) {
      const bool is_on_way =
          edge.kind == CallEdge::Kind::direct && (graph.traits(edge.node) & init_or_fini) != 0;
      const bool is_new = std::count(nodes.begin(), nodes.end(), edge.node) == 0;
      if (is_on_way && is_new && nodes.size() < most_visited) nodes.push_back(edge.node);
    }
  };
  std::set<std::string> locations;
  for (std::size_t next = 0; next < nodes.size() && locations.size() < most_related_files; ++next) {
    const Function* function = graph.function(nodes[next]);
    if (function != nullptr && function->file != &file) {
      locations.insert(function->file->location());
    }
    follow(graph.callees(nodes[next]));
    follow(graph.callers(nodes[next]));
  }
  return {locations.begin(), locations.end()};
}

Diagnostic lack_of_span(const Function& function, const Choice& choice) {
  return {DiagnosticId::not_annotated,
          fmt::format("'{}' was not understood ({}), so it has no span", function.qualified_name(),
                      choice.reason),
          {},
          "annotate it by hand, or name it in exclude-functions in .dft-annotate.toml",
          function.file->place(function.name_offset)};
}

Diagnostic lack_of_annotations(const SourceFile& file, const std::vector<std::string>& reasons) {
  return {DiagnosticId::not_annotated,
          fmt::format("{} is compiled without annotations", file.path()), first_few(reasons),
          "remove the cause, or name the file in exclude-files in .dft-annotate.toml"};
}

// There are none if the file gets a span, or if none of its functions is worth one.
std::vector<std::string> reasons_for_no_span(const SourceFile& file,
                                             const std::vector<Choice>& choices) {
  std::vector<std::string> reasons;
  for (std::size_t index = 0; index < choices.size(); ++index) {
    const Choice& choice = choices[index];
    if (choice.status == Status::selected || choice.status == Status::annotated) return {};
    if (choice.status == Status::unsafe) {
      reasons.push_back(
          fmt::format("'{}' {}", file.functions[index].qualified_name(), choice.reason));
    }
  }
  return reasons;
}

class ResultBuilder {
 public:
  ResultBuilder(LoadedFiles files, const Settings& settings)
      : project_(std::move(files)), selection_(project_, settings, Destination::compiled_copy) {}

  const Project& project() const { return project_; }

  // Any thread may call this. The file's functions keep the choices of `earlier`, as far as
  // Selection::choose allows.
  SourceResult result_for(const SourceFile& file, const SourceResult& earlier = {}) const {
    SourceResult result;
    for (const Include& include : file.includes) {
      if (include.file != nullptr) result.includes.push_back(include.file->location());
    }
    if (file.is_target) annotate(file, earlier, result);
    if (!file.parsed->refusal) {
      result.token_digest = token_digest_of(result.text ? *result.text : file.text().bytes());
    }
    return result;
  }

 private:
  void annotate(const SourceFile& file, const SourceResult& earlier, SourceResult& result) const {
    if (file.parsed->refusal) {
      result.warnings.push_back(file.parsed->refusal->with_severity(Severity::warning));
      result.warnings.back().message += ", so the file is compiled without annotations";
      return;
    }
    if (file.functions.empty()) {
      // Its macros may call setjmp.
      result.text = instrumented(file, {}, project_, selection_);
      return;
    }
    result.namesake_files = namesake_files_of(file, project_.symbols());
    result.lifecycle_files = lifecycle_files_of(file, project_.graph());
    const std::string obstacle = selection_.obstacle_in(file);
    const std::vector<Choice> choices = record_choices(file, obstacle, earlier, result);
    result.has_obstacle = !obstacle.empty();
    if (result.has_obstacle) {
      result.warnings.push_back(lack_of_annotations(file, {obstacle}));
      return;
    }
    result.text = instrumented(file, choices, project_, selection_);
    const std::vector<std::string> reasons = reasons_for_no_span(file, choices);
    if (!reasons.empty()) result.warnings.push_back(lack_of_annotations(file, reasons));
  }

  // Returns the choice for each function of the file, and puts its facts into `result`.
  std::vector<Choice> record_choices(const SourceFile& file, const std::string& obstacle,
                                     const SourceResult& earlier, SourceResult& result) const {
    FunctionKeys keys;
    std::vector<Choice> choices;
    for (const Function& function : file.functions) {
      std::string key = keys.next(function);
      const auto before = earlier.functions.find(key);
      const Choice* earlier_choice =
          before == earlier.functions.end() ? nullptr : &before->second.choice;
      Choice choice = selection_.choose(function, obstacle, earlier_choice);
      result.functions.emplace(std::move(key), facts_of(project_, function, choice));
      if (choice.status == Status::not_understood) {
        result.warnings.push_back(lack_of_span(function, choice));
      }
      choices.push_back(std::move(choice));
    }
    return choices;
  }

  Project project_;
  Selection selection_;
};

bool has_main(const SourceFile& file) {
  return std::any_of(file.functions.begin(), file.functions.end(),
                     [](const Function& each) { return each.is_main(); });
}

// Whether the edit has added, moved or removed no INIT or FINI, and has changed no call that bears
// on the safety of other spans.
bool keeps_spans_safe(const SourceResult& earlier, const SourceResult& edited) {
  for (const auto& [key, before] : earlier.functions) {
    const auto after = edited.functions.find(key);
    const bool is_removed = after == edited.functions.end();
    if (is_removed && before.lifecycle != 0) return false;
    if (is_removed) continue;
    if (after->second.lifecycle != before.lifecycle) return false;
    if (before.affects_safety && after->second.calls != before.calls) return false;
  }
  const auto adds_lifecycle = [&earlier](const auto& after) {
    return earlier.functions.count(after.first) == 0 && after.second.lifecycle != 0;
  };
  return std::none_of(edited.functions.begin(), edited.functions.end(), adds_lifecycle);
}

nlohmann::json warning_to_json(const Diagnostic& warning) {
  nlohmann::json json{{"id", warning.id},
                      {"message", warning.message},
                      {"evidence", warning.evidence},
                      {"help", warning.help}};
  if (warning.place) {
    json["place"] = std::tie(warning.place->file, warning.place->line, warning.place->column);
  }
  return json;
}

Diagnostic warning_from_json(const nlohmann::json& json) {
  Diagnostic warning(json.at("id").get<DiagnosticId>(), json.at("message"), json.at("evidence"),
                     json.at("help"));
  warning.severity = Severity::warning;
  if (json.contains("place")) {
    const auto [file, line, column] =
        json.at("place").get<std::tuple<std::string, std::size_t, std::size_t>>();
    warning.place = Place{file, line, column};
  }
  return warning;
}

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Choice, status, reason, comp, does_io, is_guard_only)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FunctionFacts, choice, lifecycle, affects_safety, calls)

void to_json(nlohmann::json& json, const SourceResult& result) {
  json = {{"token_digest", result.token_digest},
          {"functions", result.functions},
          {"includes", result.includes},
          {"namesake_files", result.namesake_files},
          {"lifecycle_files", result.lifecycle_files},
          {"has_obstacle", result.has_obstacle},
          {"warnings", nlohmann::json::array()}};
  if (result.text) json["text"] = *result.text;
  for (const Diagnostic& warning : result.warnings) {
    json["warnings"].push_back(warning_to_json(warning));
  }
}

void from_json(const nlohmann::json& json, SourceResult& result) {
  json.at("token_digest").get_to(result.token_digest);
  json.at("functions").get_to(result.functions);
  json.at("includes").get_to(result.includes);
  json.at("namesake_files").get_to(result.namesake_files);
  json.at("lifecycle_files").get_to(result.lifecycle_files);
  json.at("has_obstacle").get_to(result.has_obstacle);
  if (json.contains("text")) result.text = json.at("text").get<std::string>();
  for (const nlohmann::json& warning : json.at("warnings")) {
    result.warnings.push_back(warning_from_json(warning));
  }
}

std::map<std::string, SourceResult> analyse_project(Workspace workspace) {
  LoadedFiles inputs = read_with_context(workspace, Context::whole_project);
  // A source outside any project still has the headers near it.
  for (LoadedFile& file : inputs) {
    if (!workspace.has_root && file.is_header()) file.is_target = true;
  }
  const ResultBuilder builder(std::move(inputs), workspace.settings);
  const Files& files = builder.project().files();
  std::vector<SourceResult> results(files.size());
  // These warnings go with main, so that a build shows them once.
  const std::vector<Diagnostic> about_settings =
      idle_patterns(builder.project(), workspace.settings);
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    results[index] = builder.result_for(*files[index]);
    if (has_main(*files[index])) append(results[index].warnings, about_settings);
  });
  std::map<std::string, SourceResult> by_location;
  for (std::size_t index = 0; index < files.size(); ++index) {
    by_location.emplace(files[index]->location(), std::move(results[index]));
  }
  return by_location;
}

std::optional<SourceResult> analyse_edit(const Workspace& part, const SourceResult& earlier) {
  if (earlier.has_obstacle) return std::nullopt;
  const ResultBuilder builder(read_inputs(part.inputs), part.settings);
  const SourceFile& file = *builder.project().files().front();
  SourceResult edited = builder.result_for(file, earlier);
  if (file.parsed->refusal) {
    // It is most likely in the middle of an edit, and will be mended.
    edited.functions = earlier.functions;
  } else if (!keeps_spans_safe(earlier, edited)) {
    return std::nullopt;
  }
  // The part does not show all that the project did.
  edited.includes = earlier.includes;
  edited.namesake_files = earlier.namesake_files;
  edited.lifecycle_files = earlier.lifecycle_files;
  for (auto& [key, facts] : edited.functions) {
    const auto before = earlier.functions.find(key);
    if (before != earlier.functions.end() && before->second.affects_safety) {
      facts.affects_safety = true;
    }
  }
  return edited;
}

}  // namespace dft::annotate
