#include "annotate/inventory.h"

#include <set>

#include "annotate/inputs.h"
#include "annotate/model/project.h"
#include "annotate/model/spans.h"
#include "annotate/rewrite/apply.h"

namespace dft::annotate {
namespace {

FunctionSummary summary_of(const Function& function) {
  const SourceFile& file = *function.file;
  FunctionSummary summary{function.name,
                          function.qualified_name(),
                          file.path,
                          file.original_line(function.name_offset),
                          function.is_annotated(),
                          file.views->arm_at(function.open_brace) != no_index,
                          std::string(tagged_comp(function)),
                          {}};
  std::set<Offset> seen;
  for (const Variant& variant : function.variants) {
    for (const Mark& mark : variant.marks) {
      const Offset offset = variant.begin_of(mark.statement);
      if (!mark.opens() || mark.region.empty() || !seen.insert(offset).second) continue;
      summary.regions.push_back({std::string(mark.region), file.original_line(offset)});
    }
  }
  return summary;
}

std::vector<FunctionSummary> summaries_of(const Project& project) {
  std::vector<FunctionSummary> summaries;
  for (const Function* function : project.graph().functions()) {
    if (function->file->is_target && !function->is_helper()) summaries.push_back(summary_of(*function));
  }
  return summaries;
}

}  // namespace

std::vector<FunctionSummary> inventory(const std::vector<std::filesystem::path>& paths) {
  Workspace workspace = find_targets(paths);
  return summaries_of(Project(read_with_context(workspace, Context::as_needed)));
}

std::vector<FunctionSummary> inventory_as_compiled(const std::vector<std::filesystem::path>& paths) {
  Workspace workspace = find_targets(paths);
  const RewriteStyle style{Layout::same_lines, workspace.has_root};
  const Annotation annotation =
      annotate(read_with_context(workspace, Context::whole_project), workspace.settings, style);
  std::vector<FunctionSummary> summaries = summaries_of(*annotation.project);
  for (std::size_t at = 0; at < std::min(annotation.entries.size(), summaries.size()); ++at) {
    const Entry& entry = annotation.entries[at];
    if (entry.choice.status != Status::selected) continue;
    summaries[at].annotated = true;
    summaries[at].comp = entry.choice.comp;
  }
  return summaries;
}

}  // namespace dft::annotate
