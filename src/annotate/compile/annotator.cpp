#include "annotate/compile/annotator.h"

#include <fmt/format.h>

#include <algorithm>

#include "annotate/project/tree.h"

namespace dft::annotate {
namespace {

namespace fs = std::filesystem;

// A file of a unity build, or a generated table, has none, and so loses nothing.
bool defines_functions(const fs::path& location) {
  const LoadedFile file = read_inputs({{location, location}}).front();
  return file.parsed->refusal || !file.parsed->functions.empty();
}

bool is_below(const fs::path& folder, const fs::path& file) {
  return starts_with(file.native(), (folder / "").native());
}

Diagnostic outside_project(const fs::path& source, const fs::path& root) {
  return {DiagnosticId::not_annotated,
          fmt::format("{} is compiled without annotations", source.native()),
          {fmt::format("it is not among the sources of {}: "
                       "it is in a build tree or a hidden folder, git ignores it, "
                       "or its name is not that of a C or C++ file",
                       root.native())},
          "if that is right, name it in exclude-files in .dft-annotate.toml"};
}

}  // namespace

AnnotatedText Annotator::source_text(const fs::path& source) {
  const fs::path location = fs::canonical(source);
  const std::optional<fs::path> root = project_root(location.parent_path());
  if (!root) return loose_source_text(location);

  std::optional<SourceResult> result = result_in_project(*root, location);
  const bool is_excluded = projects_.at(*root).settings().excludes(location);
  if (!result) {
    if (!is_excluded && defines_functions(location)) {
      warnings_.push_back(outside_project(source, *root));
    }
    return {};
  }
  append(warnings_, result->warnings);
  const bool follows_headers = !is_excluded && !result->has_obstacle;
  return {std::move(result->text), follows_headers};
}

AnnotatedText Annotator::loose_source_text(const fs::path& location) {
  loose_files_ = analyse_project(loose_files_beside(location));
  const SourceResult& result = loose_files_.at(location);
  append(warnings_, result.warnings);
  const bool follows_headers = !result.has_obstacle;
  return {result.text, follows_headers};
}

AnnotatedText Annotator::header_text(const fs::path& location) {
  constexpr bool follows_headers = true;
  const auto loose = loose_files_.find(location);
  if (loose != loose_files_.end()) return {loose->second.text, follows_headers};
  for (auto& [root, project] : projects_) {
    if (!is_below(root, location)) continue;
    // A header without annotations is recorded too, since a later edit may give it some.
    const Digest digest = project.text_digest(location);
    used_sources_.push_back({root, location, digest});
    if (digest == 0) continue;
    std::optional<SourceResult> result = project.result_for(location);
    if (result) return {std::move(result->text), follows_headers};
  }
  return {std::nullopt, follows_headers};
}

bool Annotator::is_in_project(const fs::path& location) const {
  const auto holds_it = [&location](const auto& project) {
    return is_below(project.first, location);
  };
  return loose_files_.count(location) > 0 ||
         std::any_of(projects_.begin(), projects_.end(), holds_it);
}

std::optional<SourceResult> Annotator::result_in_project(const fs::path& root,
                                                         const fs::path& location) {
  // The settings are recorded before they are read. If they have a fault, mending it then rebuilds
  // what it has left unannotated.
  if (fs::exists(root / settings_file_name)) settings_files_.insert(root / settings_file_name);
  ProjectCache& project = projects_.try_emplace(root, root).first->second;
  const bool must_be_exact =
      exactness_ == Exactness::always ||
      (exactness_ == Exactness::unless_edited && !project.was_edited(location));
  if (must_be_exact) project.make_exact();
  std::optional<SourceResult> result = project.result_for(location);
  if (result) used_sources_.push_back({root, location, project.text_digest(location)});
  return result;
}

}  // namespace dft::annotate
