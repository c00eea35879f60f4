#include "annotate/rewrite/apply.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "annotate/rewrite/annotation_writer.h"
#include "annotate/rewrite/upgrade.h"
#include "annotate/select/lifecycle.h"
#include "support/parallel.h"

namespace dft::annotate {
namespace {

// May change files that are not targets. WorkingCopy::changes leaves those out.
void write_lifecycle(WorkingCopy& working_copy, const Settings& settings) {
  const Project& project = working_copy.project();
  const LifecyclePlan plan = plan_lifecycle(project, settings);
  NewTexts texts(plan.size());
  LineMaps lines(plan.size());
  parallel_for(plan.size(), [&](std::size_t index, std::size_t) {
    if (plan[index].empty()) return;
    AnnotationWriter writer(project, *project.files()[index]);
    writer.add_lifecycle(plan[index]);
    texts[index] = writer.finish();
    lines[index] = writer.original_lines();
  });
  working_copy.advance(std::move(texts), std::move(lines));
}

std::optional<std::string> write_spans(const Project& project, const SourceFile& file,
                                       const std::vector<Choice>& choices,
                                       const std::set<std::string>& untagged) {
  AnnotationWriter writer(project, file);
  for (std::size_t index = 0; index < choices.size(); ++index) {
    const Function& function = file.functions[index];
    const Choice& choice = choices[index];
    if (function.is_helper()) continue;
    if (choice.status == Status::selected) writer.add_span(function, choice.comp);
    if (choice.status != Status::annotated) continue;
    writer.complete_span(function, choice.comp);
    if (untagged.count(function.qualified_name()) > 0) writer.complete_tags(function);
  }
  return writer.finish();
}

Diagnostic lack_of_init(const Project& project) {
  Diagnostic missing{DiagnosticId::init_missing,
                     "these files got no INIT, without which only `dft-probe run` traces any I/O",
                     {},
                     "a library leaves INIT to the programs that use it"};
  missing.severity = Severity::note;
  for (const Function* function : project.graph().functions()) {
    if (!function->has_annotation(AnnotationKind::init)) continue;
    missing.evidence.push_back(
        fmt::format("INIT belongs in {}, in {}", function->name, function->file->path()));
    missing.help = "for runs without it, annotate that file too";
  }
  for (const Function* function : project.graph().functions()) {
    if (!function->is_main() || !function->problem || !function->file->is_target) continue;
    missing.severity = Severity::warning;
    missing.message =
        fmt::format("main was not understood ({}), so it has no INIT", function->problem->reason);
    missing.help = "start the program with `dft-probe run`, which then traces it without INIT";
    missing.place = function->file->original_place(function->problem->offset);
  }
  return missing;
}

bool has_init(const Project& project, bool in_targets) {
  const auto& functions = project.graph().functions();
  return std::any_of(functions.begin(), functions.end(), [in_targets](const Function* each) {
    return (each->file->is_target || !in_targets) && each->has_annotation(AnnotationKind::init);
  });
}

}  // namespace

AppliedAnnotations annotate(LoadedFiles files, const Settings& settings) {
  WorkingCopy working_copy(std::move(files));
  ListingBuilder listing(working_copy.project());
  const bool had_init = has_init(working_copy.project(), false);
  const Untagged untagged = erase_old_helpers(working_copy);
  write_lifecycle(working_copy, settings);

  const Project& project = working_copy.project();
  const Selection selection(project, settings);
  NewTexts texts(project.files().size());
  parallel_for(texts.size(), [&](std::size_t index, std::size_t) {
    const SourceFile& file = *project.files()[index];
    if (!file.is_target || file.parsed->refusal) return;
    const std::string obstacle = selection.obstacle_in(file);
    const std::vector<Choice> choices = listing.choose(selection, file, obstacle);
    if (obstacle.empty()) texts[index] = write_spans(project, file, choices, untagged[index]);
  });

  AppliedAnnotations result{std::move(listing).finish(), working_copy.changes(std::move(texts))};
  if (!result.changes.empty()) {
    // Files that are not targets now have INIT where it belongs too, but only in memory.
    if (!had_init && !has_init(project, true)) result.diagnostics.push_back(lack_of_init(project));
    append(result.diagnostics, spans_before_init(project));
  }
  result.project = std::move(working_copy).release();
  return result;
}

}  // namespace dft::annotate
