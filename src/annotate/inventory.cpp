#include "annotate/inventory.h"

#include <map>
#include <set>

#include "annotate/analysis/project.h"
#include "annotate/analysis/spans.h"
#include "annotate/fortran/procedures.h"
#include "annotate/project/inputs.h"
#include "annotate/project/tree.h"
#include "annotate/select/selection.h"

namespace dft::annotate {
namespace {

namespace fs = std::filesystem;

// A region that several variants of the function have is listed once.
std::vector<RegionSummary> regions_of(const Function& function) {
  std::vector<RegionSummary> regions;
  std::set<Offset> seen;
  for (const Variant& variant : function.variants) {
    for (const AnnotationCall& annotation : variant.annotations) {
      if (!annotation.opens() || annotation.region.empty()) continue;
      const Offset offset = variant.begin_of(annotation.statement);
      const bool is_new = seen.insert(offset).second;
      if (is_new) {
        regions.push_back({std::string(annotation.region), function.file->original_line(offset)});
      }
    }
  }
  return regions;
}

FunctionSummary summary_of(const Function& function) {
  const SourceFile& file = *function.file;
  FunctionSummary summary;
  summary.name = function.name;
  summary.qualified_name = function.qualified_name();
  summary.file = file.path();
  summary.line = file.original_line(function.name_offset);
  summary.annotated = function.is_annotated();
  summary.conditional = file.conditionals().arm_at(function.open_brace) != no_index;
  summary.comp = tagged_comp(function);
  summary.regions = regions_of(function);
  return summary;
}

// Leaves out the paths that hold only Fortran. A path with no source at all stays, so that
// find_targets() refuses it.
std::vector<fs::path> with_c_or_cpp(const std::vector<fs::path>& paths) {
  std::vector<fs::path> kept;
  for (const fs::path& path : paths) {
    const bool has_c_or_cpp = fs::is_directory(path) && !sources_below(path).empty();
    if (has_c_or_cpp || fortran::sources_among({path}).empty()) kept.push_back(path);
  }
  return kept;
}

std::vector<FunctionSummary> fortran_summaries(const std::vector<fs::path>& paths) {
  std::vector<FunctionSummary> summaries;
  std::map<fs::path, Settings> settings_by_folder;
  for (const fortran::Procedure& procedure : fortran::procedures_among(paths)) {
    const fs::path folder = procedure.source.parent_path();
    if (settings_by_folder.count(folder) == 0) {
      settings_by_folder.emplace(folder, read_settings(project_root(folder).value_or(folder)));
    }
    FunctionSummary& summary = summaries.emplace_back();
    summary.name = procedure.span_name;
    summary.qualified_name = procedure.span_name;
    summary.file = procedure.path;
    summary.line = procedure.line;
    summary.annotated = fortran::is_selected(procedure, settings_by_folder.at(folder));
  }
  return summaries;
}

}  // namespace

std::vector<FunctionSummary> inventory(const std::vector<fs::path>& paths) {
  const std::vector<fs::path> c_paths = with_c_or_cpp(paths);
  if (c_paths.empty()) return {};
  Workspace workspace = find_targets(c_paths);
  const Project project(read_with_context(workspace, Context::as_needed));
  std::vector<FunctionSummary> summaries;
  for (const Function* function : project.graph().functions()) {
    if (function->file->is_target && !function->is_helper()) {
      summaries.push_back(summary_of(*function));
    }
  }
  return summaries;
}

std::vector<FunctionSummary> inventory_as_compiled(const std::vector<fs::path>& paths) {
  std::vector<FunctionSummary> summaries = fortran_summaries(paths);
  const std::vector<fs::path> c_paths = with_c_or_cpp(paths);
  if (c_paths.empty()) return summaries;
  Workspace workspace = find_targets(c_paths);
  const Project project(read_with_context(workspace, Context::whole_project));
  const Selection selection(project, workspace.settings, Destination::compiled_copy);
  for (const auto& file : project.files()) {
    const std::string obstacle = selection.obstacle_in(*file);
    for (const Function& function : file->functions) {
      if (!file->is_target || function.is_helper()) continue;
      FunctionSummary& summary = summaries.emplace_back(summary_of(function));
      const Choice choice = selection.choose(function, obstacle);
      if (choice.status != Status::selected) continue;
      summary.annotated = true;
      summary.comp = choice.comp;
    }
  }
  return summaries;
}

}  // namespace dft::annotate
