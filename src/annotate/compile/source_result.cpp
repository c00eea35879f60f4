#include "annotate/compile/source_result.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "annotate/compile/instrument.h"
#include "annotate/select/patterns.h"
#include "support/parallel.h"

namespace dft::annotate {
namespace {

constexpr Traits init_or_fini = starts_tracer | stops_tracer;
// Of namesakes, and of partners: each is parsed again after an edit.
constexpr std::size_t most_companions = 8;

// Gives a file's functions, taken in order, keys that survive edits elsewhere in the file.
class FunctionKeys {
 public:
  std::string next(const Function& function) {
    const std::string name = function.qualified_name();
    return fmt::format("{} {}", name, seen_[name]++);
  }

 private:
  std::unordered_map<std::string, int> seen_;
};

Digest shape_of(std::string_view text) {
  const auto [lexed, tokens] = lex(text);
  std::string shape;
  for (const Token& token : tokens) {
    // The control flow depends on the 0 or 1 in a loop's condition.
    const bool is_literal = token.is(Tok::string) || token.is(Tok::character) ||
                            (token.is(Tok::number) && token.text().size() > 1);
    shape.append(is_literal ? "\"" : token.text()).push_back(' ');
  }
  for (const Directive& directive : lexed.directives) {
    shape.append(std::to_string(directive.next_token));
    shape.append(text.substr(directive.begin, directive.end - directive.begin));
  }
  for (const Comment& comment : lexed.tool_comments) shape.append(comment.text);
  return digest_of(shape);
}

FunctionFacts facts_of(const Project& project, const Function& function, const Choice& choice) {
  std::string calls;
  for (const Variant& variant : function.variants) {
    for (TokenIndex at = 0; at < variant.tokens.size(); ++at) {
      if (variant.tokens.is_call(at)) calls.append(variant.tokens[at].text()).push_back(' ');
    }
  }
  const Traits reached = project.graph().traits(function.node);
  return {choice, project.graph().own_traits(function.node) & init_or_fini,
          (reached & init_or_fini) != 0 || project.hazards().of(function).has_value(),
          digest_of(calls)};
}

// Functions that share a name get a tag to tell them apart, so an edited file is annotated beside
// such namesakes.
std::vector<std::string> namesakes_of(const SourceFile& file, const Symbols& symbols) {
  std::vector<const SourceFile*> found;
  for (const Function& function : file.functions) {
    const std::vector<const Function*>& all = symbols.find(function.name)->functions;
    const auto other = std::find_if(all.begin(), all.end(),
                                    [&](const Function* each) { return each->file != &file; });
    if (function.is_helper() || other == all.end() || found.size() == most_companions) continue;
    if (std::find(found.begin(), found.end(), (*other)->file) == found.end())
      found.push_back((*other)->file);
  }
  std::vector<std::string> locations;
  locations.reserve(found.size());
  for (const SourceFile* each : found) locations.push_back(each->location());
  return locations;
}

// A main that leads to the author's own INIT gets none, so a file at either end is annotated beside
// those on the way.
std::vector<std::string> partners_of(const SourceFile& file, const CallGraph& graph) {
  constexpr std::size_t most_visited = 64;
  std::vector<NodeIndex> nodes;
  for (const Function& function : file.functions) {
    if ((graph.own_traits(function.node) & init_or_fini) != 0 || function.is_main())
      nodes.push_back(function.node);
  }
  const auto follow = [&](const std::vector<CallEdge>& edges) {
    for (const CallEdge& edge : edges) {
      const bool is_on_way =
          edge.kind == CallEdge::Kind::direct && (graph.traits(edge.node) & init_or_fini) != 0;
      if (is_on_way && nodes.size() < most_visited &&
          std::count(nodes.begin(), nodes.end(), edge.node) == 0)
        nodes.push_back(edge.node);
    }
  };
  std::set<std::string> locations;
  for (std::size_t next = 0; next < nodes.size() && locations.size() < most_companions; ++next) {
    const Function* function = graph.function(nodes[next]);
    if (function != nullptr && function->file != &file)
      locations.insert(function->file->location());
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

// Empty if the file gets a span, or if none of its functions is worth one.
std::vector<std::string> reasons_for_no_span(const SourceFile& file,
                                             const std::vector<Choice>& choices) {
  std::vector<std::string> reasons;
  for (std::size_t index = 0; index < choices.size(); ++index) {
    const Choice& choice = choices[index];
    if (choice.status == Status::selected || choice.status == Status::annotated) return {};
    if (choice.status == Status::unsafe)
      reasons.push_back(
          fmt::format("'{}' {}", file.functions[index].qualified_name(), choice.reason));
  }
  return reasons;
}

class ResultBuilder {
 public:
  ResultBuilder(LoadedFiles files, const Settings& settings)
      : project_(std::move(files)), selection_(project_, settings, Destination::compiled_copy) {}

  const Project& project() const { return project_; }

  // From any thread. The file's functions keep the choices of `earlier`, as far as
  // Selection::choose allows.
  SourceResult result_for(const SourceFile& file, const SourceResult& earlier = {}) const {
    SourceResult result;
    for (const Include& include : file.includes) {
      if (include.file != nullptr) result.includes.push_back(include.file->location());
    }
    if (file.is_target) annotate(file, earlier, result);
    if (!file.parsed->refusal)
      result.shape = shape_of(result.text ? *result.text : file.text().bytes());
    return result;
  }

 private:
  void annotate(const SourceFile& file, const SourceResult& earlier, SourceResult& result) const {
    if (file.parsed->refusal) {
      result.warnings.push_back(file.parsed->refusal->with_severity(Severity::warning));
      result.warnings.back().message += ", so the file is compiled without annotations";
    }
    if (file.functions.empty()) {
      // Its macros may call setjmp.
      if (!file.parsed->refusal) result.text = instrumented(file, {}, project_, selection_);
      return;
    }
    result.namesakes = namesakes_of(file, project_.symbols());
    result.partners = partners_of(file, project_.graph());
    const std::string obstacle = selection_.obstacle_in(file);
    FunctionKeys keys;
    std::vector<Choice> choices;
    for (const Function& function : file.functions) {
      std::string key = keys.next(function);
      const auto before = earlier.functions.find(key);
      const Choice* earlier_choice =
          before == earlier.functions.end() ? nullptr : &before->second.choice;
      const Choice& choice =
          choices.emplace_back(selection_.choose(function, obstacle, earlier_choice));
      result.functions.emplace(std::move(key), facts_of(project_, function, choice));
      if (choice.status == Status::not_understood)
        result.warnings.push_back(lack_of_span(function, choice));
    }
    result.has_obstacle = !obstacle.empty();
    if (obstacle.empty()) result.text = instrumented(file, choices, project_, selection_);
    const std::vector<std::string> reasons =
        obstacle.empty() ? reasons_for_no_span(file, choices) : std::vector{obstacle};
    if (reasons.empty()) return;
    result.warnings.push_back(
        {DiagnosticId::not_annotated,
         fmt::format("{} is compiled without annotations", file.path()), first_few(reasons),
         "remove the cause, or name the file in exclude-files in .dft-annotate.toml"});
  }

  Project project_;
  Selection selection_;
};

bool has_main(const SourceFile& file) {
  return std::any_of(file.functions.begin(), file.functions.end(),
                     [](const Function& each) { return each.is_main(); });
}

bool keeps_spans_safe(const SourceResult& earlier, const SourceResult& edited) {
  const auto is_unmoved = [&](const auto& before) {
    const auto after = edited.functions.find(before.first);
    if (after == edited.functions.end()) return before.second.lifecycle == 0;
    return after->second.lifecycle == before.second.lifecycle &&
           (!before.second.is_delicate || after->second.calls == before.second.calls);
  };
  const auto is_known_or_plain = [&](const auto& after) {
    return earlier.functions.count(after.first) > 0 || after.second.lifecycle == 0;
  };
  return std::all_of(earlier.functions.begin(), earlier.functions.end(), is_unmoved) &&
         std::all_of(edited.functions.begin(), edited.functions.end(), is_known_or_plain);
}

}  // namespace

std::map<std::string, SourceResult> analyse_project(Workspace workspace) {
  LoadedFiles inputs = read_with_context(workspace, Context::whole_project);
  // A source outside any project still has the headers near it.
  for (auto& file : inputs) file.is_target |= !workspace.has_root && file.is_header();
  const ResultBuilder builder(std::move(inputs), workspace.settings);
  const Files& files = builder.project().files();
  std::vector<SourceResult> results(files.size());
  // They are given once in a build, with main.
  const std::vector<Diagnostic> about_settings =
      idle_patterns(builder.project(), workspace.settings);
  parallel_for(files.size(), [&](std::size_t index, std::size_t) {
    results[index] = builder.result_for(*files[index]);
    if (has_main(*files[index])) append(results[index].warnings, about_settings);
  });
  std::map<std::string, SourceResult> by_location;
  for (std::size_t index = 0; index < files.size(); ++index)
    by_location.emplace(files[index]->location(), std::move(results[index]));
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
  edited.namesakes = earlier.namesakes;
  edited.partners = earlier.partners;
  for (auto& [key, facts] : edited.functions) {
    const auto before = earlier.functions.find(key);
    facts.is_delicate |= before != earlier.functions.end() && before->second.is_delicate;
  }
  return edited;
}

}  // namespace dft::annotate
