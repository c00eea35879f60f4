#include "annotate/compile/analysis.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "annotate/rewrite/apply.h"
#include "support/parallel.h"

namespace dft::annotate {
namespace {

constexpr Traits mpi_lifecycle = starts_mpi | stops_mpi;
constexpr Traits whole_lifecycle = starts_tracer | stops_tracer | mpi_lifecycle;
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
    const bool is_literal =
        token.is(Tok::string) || token.is(Tok::character) || (token.is(Tok::number) && token.text().size() > 1);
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
    for (Index at = 0; at < variant.tokens.size(); ++at) {
      if (variant.tokens.is_call(at)) calls.append(variant.tokens[at].text()).push_back(' ');
    }
  }
  const Traits reached = project.graph().traits(function.node);
  // Without MPI, main starts with INIT and leaves FINI to the exit, so all that it calls runs between them.
  const Traits moves_phase = function.is_main() ? mpi_lifecycle : whole_lifecycle;
  return {choice, project.graph().own_traits(function.node) & whole_lifecycle,
          (reached & moves_phase) != 0 || project.hazards().of(function).has_value(), digest_of(calls)};
}

// Functions that share a name get a tag to tell them apart, so an edited file is annotated beside such namesakes.
std::vector<std::string> namesakes_of(const SourceFile& file, const Symbols& symbols) {
  std::vector<const SourceFile*> found;
  for (const Function& function : file.functions) {
    const std::vector<const Function*>& all = symbols.find(function.name)->functions;
    const auto other = std::find_if(all.begin(), all.end(), [&](const Function* each) { return each->file != &file; });
    if (function.is_helper() || other == all.end() || found.size() == most_companions) continue;
    if (std::find(found.begin(), found.end(), (*other)->file) == found.end()) found.push_back((*other)->file);
  }
  std::vector<std::string> locations;
  locations.reserve(found.size());
  for (const SourceFile* each : found) locations.push_back(each->location);
  return locations;
}

// INIT goes wherever main's calls lead to MPI_Init, so a file at either end is annotated beside those on the way.
std::vector<std::string> partners_of(const SourceFile& file, const CallGraph& graph) {
  constexpr std::size_t most_visited = 64;
  std::vector<Index> nodes;
  for (const Function& function : file.functions) {
    if ((graph.own_traits(function.node) & whole_lifecycle) != 0 || function.is_main()) nodes.push_back(function.node);
  }
  const auto follow = [&](const std::vector<CallEdge>& edges) {
    for (const CallEdge& edge : edges) {
      const bool is_on_way = edge.kind == CallEdge::Kind::direct && (graph.traits(edge.node) & mpi_lifecycle) != 0;
      if (is_on_way && nodes.size() < most_visited && std::count(nodes.begin(), nodes.end(), edge.node) == 0)
        nodes.push_back(edge.node);
    }
  };
  std::set<std::string> locations;
  for (std::size_t next = 0; next < nodes.size() && locations.size() < most_companions; ++next) {
    const Function* function = graph.function(nodes[next]);
    if (function != nullptr && function->file != &file) locations.insert(function->file->location);
    follow(graph.callees(nodes[next]));
    follow(graph.callers(nodes[next]));
  }
  return {locations.begin(), locations.end()};
}

Diagnostic as_warning(Diagnostic diagnostic) {
  diagnostic.severity = Severity::warning;
  return diagnostic;
}

// Shares the annotation of a project out among its files.
class ResultBuilder {
 public:
  ResultBuilder(Annotation annotation, const Settings& settings)
      : annotation_(std::move(annotation)), project_(*annotation_.project), selection_(project_, settings) {
    for (Change& change : annotation_.changes) texts_.emplace(change.location, &change.after);
    for (const Entry& entry : annotation_.entries) entries_[entry.place.file].push_back(&entry);
  }

  const Files& files() const { return project_.files(); }

  // Once for each file, from any thread.
  SourceResult take(const SourceFile& file) const {
    SourceResult result;
    if (const auto text = texts_.find(file.location); text != texts_.end()) result.text = std::move(*text->second);
    if (!file.refusal) result.shape = shape_of(result.text ? *result.text : file.text.bytes());
    for (const Include& include : file.includes) {
      if (include.file != nullptr) result.includes.push_back(include.file->location);
    }
    if (!file.is_target || file.is_header) return result;
    result.namesakes = namesakes_of(file, project_.symbols());
    result.partners = partners_of(file, project_.graph());
    add_functions(file, result);
    add_warnings(file, result);
    return result;
  }

 private:
  void add_functions(const SourceFile& file, SourceResult& result) const {
    const auto entries = entries_.find(file.path);
    if (entries == entries_.end()) return;
    FunctionKeys keys;
    auto entry = entries->second.begin();
    for (const Function& function : file.functions) {
      if (function.is_helper() || entry == entries->second.end()) continue;
      const Choice& choice = (*entry++)->choice;
      result.functions.emplace(keys.next(function), facts_of(project_, function, choice));
      if (choice.status != Status::not_understood) continue;
      result.warnings.push_back(
          {Severity::warning,
           "not-annotated",
           fmt::format("'{}' was not understood ({}), so it has no span", function.qualified_name(), choice.reason),
           {},
           "annotate it by hand, or name it in exclude-functions in .dft-annotate.toml",
           file.original_place(function.name_offset)});
    }
  }

  void add_warnings(const SourceFile& file, SourceResult& result) const {
    if (file.refusal) {
      result.warnings.push_back(as_warning(*file.refusal));
      result.warnings.back().message += ", so the file is compiled without annotations";
    }
    if (file.functions.empty()) return;
    const std::string obstacle = selection_.obstacle_in(file);
    if (!obstacle.empty()) {
      result.warnings.push_back({Severity::warning,
                                 "not-annotated",
                                 fmt::format("{} is compiled without annotations", file.path),
                                 {obstacle},
                                 "remove the cause, or name the file in exclude-files in .dft-annotate.toml"});
    }
    // Any other error has kept the whole project from being annotated.
    result.has_obstacle = !obstacle.empty();
    for (std::size_t at = annotation_.refused_files; at < annotation_.diagnostics.size(); ++at) {
      const Diagnostic& diagnostic = annotation_.diagnostics[at];
      const bool is_fatal = diagnostic.severity == Severity::error;
      const bool is_here = diagnostic.place && diagnostic.place->file == file.path;
      result.has_obstacle |= is_fatal;
      if (is_fatal || is_here) result.warnings.push_back(as_warning(diagnostic));
    }
  }

  Annotation annotation_;
  const Project& project_;
  Selection selection_;
  std::unordered_map<std::string, std::string*> texts_;                 // by location
  std::unordered_map<std::string, std::vector<const Entry*>> entries_;  // by path
};

RewriteStyle style_for_compiler(const Workspace& workspace) { return {Layout::same_lines, workspace.has_root}; }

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
  const ResultBuilder builder(
      annotate(read_with_context(workspace, Context::whole_project), workspace.settings, style_for_compiler(workspace)),
      workspace.settings);
  const Files& files = builder.files();
  std::vector<SourceResult> results(files.size());
  parallel_for(files.size(), [&](std::size_t index, std::size_t) { results[index] = builder.take(*files[index]); });
  std::map<std::string, SourceResult> by_location;
  for (std::size_t index = 0; index < files.size(); ++index)
    by_location.emplace(files[index]->location, std::move(results[index]));
  return by_location;
}

std::optional<SourceResult> analyse_edit(const Workspace& part, const SourceResult& earlier) {
  if (earlier.has_obstacle) return std::nullopt;
  FunctionKeys keys;
  const auto earlier_choice = [&](const Function& function) -> const Choice* {
    if (function.file->position != 0) return nullptr;
    const auto facts = earlier.functions.find(keys.next(function));
    return facts == earlier.functions.end() ? nullptr : &facts->second.choice;
  };
  const ResultBuilder builder(
      annotate(read_inputs(part.inputs), part.settings, style_for_compiler(part), earlier_choice), part.settings);
  const SourceFile& file = *builder.files().front();
  SourceResult edited = builder.take(file);
  if (file.refusal) {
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
