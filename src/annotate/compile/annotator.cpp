#include "annotate/compile/annotator.h"

#include <fmt/format.h>

#include "annotate/tree.h"

namespace dft::annotate {
namespace {

namespace fs = std::filesystem;

// A file of a unity build, or a generated table, has none, and so loses nothing.
bool defines_functions(const fs::path& location) {
  const Files files = read_inputs({{location, location}});
  return files.front()->refusal || !files.front()->functions.empty();
}

Diagnostic outside_project(const fs::path& source, const fs::path& root) {
  return {Severity::warning,
          "not-annotated",
          fmt::format("{} is compiled without annotations", source.native()),
          {fmt::format("it is not among the sources of {}: it is in a build tree or a hidden folder, git ignores it, "
                       "or its name is not that of a C or C++ file",
                       root.native())},
          "if that is right, name it in exclude-files in .dft-annotate.toml"};
}

}  // namespace

std::optional<std::string> Annotator::text_of(const fs::path& source) {
  const fs::path location = fs::canonical(source);
  const std::optional<fs::path> root = project_root(location.parent_path());
  std::optional<SourceResult> result;
  if (root) {
    result = result_in_project(*root, location);
    const bool is_skipped = !result && !projects_.at(*root).settings().excludes(location);
    if (is_skipped && defines_functions(location)) warnings_.push_back(outside_project(source, *root));
  } else {
    result = std::move(analyse_project(loose_files_beside(location)).at(location));
  }
  if (!result) return std::nullopt;
  append(warnings_, result->warnings);
  return std::move(result->text);
}

std::optional<SourceResult> Annotator::result_in_project(const fs::path& root, const fs::path& location) {
  // First, so that mending a fault in them rebuilds what it has left unannotated.
  if (fs::exists(root / settings_file_name)) settings_files_.insert(root / settings_file_name);
  ProjectCache& project = projects_.try_emplace(root, root).first->second;
  if (exactness_ == Exactness::always || (exactness_ == Exactness::unless_edited && !project.was_edited(location)))
    project.make_exact();
  std::optional<SourceResult> result = project.result_for(location);
  if (result) used_sources_.push_back({root, location, project.text_digest(location)});
  return result;
}

}  // namespace dft::annotate
