#include "annotate/rewrite/apply.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "annotate/rewrite/annotation_writer.h"
#include "annotate/rewrite/upgrade.h"
#include "annotate/select/lifecycle.h"

namespace dft::annotate {
namespace {

// This may change files that are not targets. WorkingCopy::changes() leaves those out.
Revisions with_lifecycle(const Project& project, const Settings& settings) {
  const LifecyclePlan plan = plan_lifecycle(project, settings);
  return revise_files(project, [&](const SourceFile& file) -> std::optional<Revision> {
    const LifecycleCalls& calls = plan[file.position];
    if (calls.empty()) return std::nullopt;
    AnnotationWriter writer(project, file);
    writer.add_lifecycle(calls);
    std::optional<Revision> revision = writer.finish();
    if (revision) revision->original_lines = writer.original_lines();
    return revision;
  });
}

// `choices` has one for each of the file's functions.
std::optional<Revision> with_spans(const Project& project, const SourceFile& file,
                                   const std::vector<Choice>& choices,
                                   const std::set<std::string>& untagged) {
  AnnotationWriter writer(project, file);
  for (std::size_t index = 0; index < choices.size(); ++index) {
    const Function& function = file.functions[index];
    const Choice& choice = choices[index];
    if (function.is_helper()) continue;
    if (choice.status == Status::selected) {
      writer.add_span(function, choice.comp);
    } else if (choice.status == Status::annotated) {
      writer.complete_span(function, choice.comp);
      if (untagged.count(function.qualified_name()) > 0) writer.complete_tags(function);
    }
  }
  return writer.finish();
}

// Says why the annotated files have no INIT: they are a library, INIT belongs in a file that was
// not named, or main was not understood.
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

bool has_init(const Project& project) {
  const auto& functions = project.graph().functions();
  return std::any_of(functions.begin(), functions.end(), [](const Function* each) {
    return each->has_annotation(AnnotationKind::init);
  });
}

// The files that are not targets get their INIT only in memory, so it does not count here.
bool has_init_in_targets(const Project& project) {
  const auto& functions = project.graph().functions();
  return std::any_of(functions.begin(), functions.end(), [](const Function* each) {
    return each->file->is_target && each->has_annotation(AnnotationKind::init);
  });
}

}  // namespace

AppliedAnnotations annotate(LoadedFiles files, const Settings& settings) {
  WorkingCopy working_copy(std::move(files));
  ListingBuilder listing(working_copy.project());
  const bool had_init = has_init(working_copy.project());
  const UntaggedFunctions untagged = erase_old_helpers(working_copy);
  working_copy.advance(with_lifecycle(working_copy.project(), settings));

  const Project& project = working_copy.project();
  const Selection selection(project, settings);
  Revisions spans = revise_files(project, [&](const SourceFile& file) -> std::optional<Revision> {
    if (!can_rewrite(file)) return std::nullopt;
    const std::string obstacle = selection.obstacle_in(file);
    const std::vector<Choice> choices = listing.choose(selection, file, obstacle);
    if (!obstacle.empty()) return std::nullopt;
    return with_spans(project, file, choices, untagged[file.position]);
  });

  AppliedAnnotations result{std::move(listing).finish(), working_copy.changes(std::move(spans))};
  if (!result.changes.empty()) {
    if (!had_init && !has_init_in_targets(project)) {
      result.diagnostics.push_back(lack_of_init(project));
    }
    append(result.diagnostics, spans_before_init(project));
  }
  result.project = std::move(working_copy).release();
  return result;
}

}  // namespace dft::annotate
